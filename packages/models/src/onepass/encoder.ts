/**
 * The text encoder: the sum of word, character n-gram, speaker and mention type embeddings, a
 * width-3 convolution within each utterance, then pre-norm layers with rotary positions under the
 * PCE mask. A backbone's output replaces the word embedding.
 */
import { createWordTokenizer, NGRAM_BUCKET_COUNT } from '@slotflow/pack';
import {
  add,
  ANY,
  concat,
  type Dropout,
  expand,
  gather,
  input,
  multiply,
  relu,
  rmsNorm,
  segmentSum,
  size,
  type Tensor,
} from '@slotflow/tensor';

import { dense, embed } from '../layers/dense.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createRotaryEmbedding } from '../layers/rotary.js';
import { feedForward, multiHeadAttention, projectKeyValues } from '../layers/transformer.js';
import { encodeSubwords } from './backbone.js';
import type { NetworkConfig } from './settings.js';
import {
  appendKvCache,
  computeHeadBias,
  computeRelativePositions,
  type TokenSelection,
  type TokenSelector,
} from './token-selection.js';

/**
 * Returns the mean of each word form's hashed 4-gram embeddings: `[forms, width]`. See
 * `encodeCharNgrams`.
 */
export function embedCharNgrams(
  gram: Tensor,
  gramForm: Tensor,
  formScale: Tensor,
  width: number,
): Tensor {
  const sums = segmentSum(
    embed('spelling', gram, NGRAM_BUCKET_COUNT, width),
    gramForm,
    size(formScale, 0),
  );
  return multiply(sums, expand(formScale, 1));
}

export interface EncoderOutput {
  readonly selection: TokenSelection;
  /**
   * Encoder outputs, `[tokens, width]`: `computedRows` for the computed tokens, and `rows` for all
   * tokens.
   */
  readonly computedRows: Tensor;
  readonly rows: Tensor;
}

export function encodeDialog(
  { ontology, packing, settings }: NetworkConfig,
  selectTokens: TokenSelector,
  dropout: Dropout,
): EncoderOutput {
  const { width, heads } = settings;
  const selection = selectTokens('words');
  const forms = embedCharNgrams(
    declareIntegerInput('gram'),
    declareIntegerInput('gramForm'),
    input('formScale', 'float32', [ANY]),
    width,
  );
  const words = packing.backbone
    ? encodeSubwords(
        packing.backbone.sizes,
        selectTokens('pieces'),
        width,
        dropout,
        packing.subwords?.wholeUtterance,
      )
    : embed(
        'word',
        declareIntegerInput('token'),
        createWordTokenizer(packing.vocabulary).size,
        width,
      );
  let x = dropout(
    add(
      words,
      gather(forms, declareIntegerInput('form')),
      embed('speaker', declareIntegerInput('speaker'), 2, width),
      embed('mention', declareIntegerInput('mention'), 1 + 2 * ontology.types.length, width),
    ),
  );
  const neighborhood = concat(
    [gather(x, declareIntegerInput('before')), x, gather(x, declareIntegerInput('after'))],
    1,
  );
  x = add(x, relu(dense('convolution', neighborhood, width)));

  const encodePositions = createRotaryEmbedding(
    gather(selection.all.position, selection.computedIndices),
    width,
    heads,
  );
  const options = {
    heads,
    bias: computeHeadBias(computeRelativePositions(selection), heads),
    encodePositions,
  };
  for (let layer = 0; layer < settings.encoderLayers; layer++) {
    const name = `encoder.${layer}.attention`;
    const rows = rmsNorm(x);
    const { keys, values } = projectKeyValues(name, rows);
    const keyValues = appendKvCache(
      selection,
      name,
      { keys: encodePositions(keys), values },
      heads,
    );
    x = add(
      x,
      dropout(multiHeadAttention(name, { rows, groups: selection.groups }, keyValues, options)),
    );
    x = add(
      x,
      dropout(feedForward(`encoder.${layer}.feedForward`, rmsNorm(x), settings.feedForward)),
    );
  }
  const computedRows = rmsNorm(x);
  return { selection, computedRows, rows: selection.mergeRows('text', computedRows) };
}
