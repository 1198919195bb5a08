/**
 * Checks Slotflow's token ids and every hidden state against Transformers, on pretrained weights.
 * Usage: npx tsx tools/benchmarks/src/bert-parity.ts [MODEL...]
 */
import { createSubwordTokenizer, feedsOf, toVectorTensors } from '@slotflow/pack';
import { ANY, compile, createDropout, input } from '@slotflow/tensor';

import { Bert } from '../../../packages/models/dist/bert/bert.js';
import { readBert, readBertWeights } from '../../../packages/models/dist/bert/pretrained.js';
import { encodeSequences } from '../../../packages/models/dist/bert/sequences.js';
import { getReferenceScriptPath, measureCommand } from './measure.js';
import { preparePython } from './python.js';

const TOLERANCE = 1e-3;
const MODELS = ['google-bert/bert-base-uncased', 'sentence-transformers/all-MiniLM-L6-v2'];
const TEXTS = [
  "It's 10:15, isn't it? I'd like an upscale guesthouse near St. John's.",
  'Naïve CAFÉ, günstiges Restaurant',
  '東京に行きたい 🙂',
  'ok',
];

const modelArguments = process.argv.slice(2);
for (const model of modelArguments.length > 0 ? modelArguments : MODELS) {
  const { sizes, subwords } = await readBert(model);
  const { encode, open, close } = createSubwordTokenizer(subwords);
  const ids = TEXTS.map((text) => [open, ...encode(text), close]);
  const bert = new Bert('bert', sizes, createDropout(0));
  const states = encodeSequences(
    bert,
    input('token', 'int32', [ANY]),
    input('text', 'int32', [ANY]),
  );
  const program = Object.fromEntries(states.entries());
  const session = await compile([program]);
  session.write(await readBertWeights(model, session.variables, bert.name));
  const text = ids.flatMap((tokens, index) => tokens.map(() => index));
  const actualStates = Object.values(
    session.run(program, feedsOf(toVectorTensors({ token: ids.flat(), text }))),
  );
  session.close();

  const python = preparePython(['torch', 'transformers']);
  const { stdout } = await measureCommand([
    python,
    getReferenceScriptPath('bert_states.py'),
    model,
    ...TEXTS,
  ]);
  const reference = JSON.parse(stdout) as { ids: number[][]; states: number[][] };
  const hasSameIds = JSON.stringify(reference.ids) === JSON.stringify(ids);
  const maxAbsoluteError = reference.states
    .flatMap((values, layer) => values.map((x, i) => Math.abs(x - actualStates[layer]!.data[i]!)))
    .reduce((a, b) => Math.max(a, b));
  console.log({ model, sameIds: hasSameIds, largestGap: maxAbsoluteError });
  if (!(hasSameIds && maxAbsoluteError < TOLERANCE)) process.exitCode = 1;
}
