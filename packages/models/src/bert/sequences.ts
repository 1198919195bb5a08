/** Runs BERT as in pretraining: independent sequences with full bidirectional attention. */
import { createSubwordTokenizer, feedsOf, groupByBudget, toVectorTensors } from '@slotflow/pack';
import { compile, createDropout, type HostTensor, type Tensor, zerosLike } from '@slotflow/tensor';

import { groupRows } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createFullLayout } from '../layers/post-norm.js';
import { Bert } from './bert.js';
import { type PretrainedBert, readBertWeights } from './pretrained.js';

const BATCH_TOKENS = 2048;

/**
 * Returns the hidden states of concatenated sequences. `sequence` is each token's sequence index,
 * in ascending order.
 */
export function encodeSequences(bert: Bert, tokens: Tensor, sequence: Tensor): Tensor[] {
  const groups = groupRows(sequence);
  const segments = zerosLike(tokens);
  return bert.encode({ tokens, positions: groups.position, segments }, createFullLayout(groups));
}

/**
 * Returns one vector per text from the pretrained encoder's last layer, `[texts, width]`: the first
 * token's state or the mean over tokens, according to `pooling`. Texts are truncated to the
 * encoder's maximum length.
 */
export async function encodeTexts(
  { model, sizes, subwords }: PretrainedBert,
  texts: readonly string[],
  pooling: 'first' | 'mean',
): Promise<HostTensor> {
  const { width } = sizes;
  const { encode, open, close } = createSubwordTokenizer(subwords);
  const bert = new Bert('bert', sizes, createDropout(0));
  const states = encodeSequences(
    bert,
    declareIntegerInput('token'),
    declareIntegerInput('sequence'),
  );
  const program = { rows: states.at(-1)! };
  const sequences = texts.map((text, index) => ({
    index,
    ids: [open, ...encode(text).slice(0, sizes.positions - 2), close],
  }));
  const data = new Float32Array(texts.length * width);
  using session = await compile([program]);
  session.write(await readBertWeights(model, session.variables, bert.name));

  for (const batch of groupByBudget(sequences, [
    { limit: BATCH_TOKENS, getSize: ({ ids }) => ids.length },
  ])) {
    const token = batch.flatMap(({ ids }) => ids);
    const sequence = batch.flatMap(({ ids }, row) => ids.map(() => row));
    const { rows } = await session.runAsync(program, feedsOf(toVectorTensors({ token, sequence })));
    let firstRow = 0;
    for (const { index, ids } of batch) {
      const count = pooling === 'first' ? 1 : ids.length;
      for (let i = 0; i < count * width; i++)
        data[index * width + (i % width)]! += rows.data[firstRow * width + i]! / count;
      firstRow += ids.length;
    }
  }
  return { shape: [texts.length, width], data };
}
