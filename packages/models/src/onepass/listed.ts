/**
 * Scores each query against the listed values of its slot. Slots without a query are not computed.
 */
import { getWordKeys } from '@slotflow/label';
import { encodeCharNgrams, FIRST_LISTED, getFirstSpanColumn, optionsOf } from '@slotflow/pack';
import {
  add,
  ANY,
  concat,
  constant,
  exclusiveCumsum,
  expand,
  floorDivide,
  gather,
  invertPermutation,
  matMul,
  multiply,
  nonzero,
  reshape,
  rowMax,
  size,
  subtract,
  type Tensor,
  transpose,
  vector,
  where,
} from '@slotflow/tensor';

import { createEmbeddingTable } from '../layers/dense.js';
import { groupRows } from '../layers/groups.js';
import { MASKED } from '../layers/transformer.js';
import { embedText } from './backbone.js';
import { embedCharNgrams } from './encoder.js';
import { getListedValues } from './schema.js';
import type { NetworkConfig } from './settings.js';

const NGRAM_EMBEDDING_SCALE = 0.3;
const TEXT_EMBEDDING_SCALE = 0.1;

/** Returns the embeddings of the values whose entry in `flags` is 1, in order. */
function embedValues(config: NetworkConfig, flags: Tensor): Tensor {
  const { width } = config.settings;
  const { backbone } = config.packing;
  const values = getListedValues(config);
  const ngrams = encodeCharNgrams(values.map(getWordKeys));
  const used = nonzero(flags);
  const grams = nonzero(gather(flags, vector(ngrams.gramForm)));
  const ngramEmbeddings = embedCharNgrams(
    gather(vector(ngrams.gram), grams),
    gather(exclusiveCumsum(flags), gather(vector(ngrams.gramForm), grams)),
    gather(vector(ngrams.formScale), used),
    width,
  );
  const vectors = add(
    gather(createEmbeddingTable('listed', values.length, width, 0.02), used),
    multiply(ngramEmbeddings, NGRAM_EMBEDDING_SCALE),
  );
  if (!backbone) return vectors;
  const textEmbeddings = embedText('listed', [values.length, backbone.sizes.width], used, width);
  return add(vectors, multiply(textEmbeddings, TEXT_EMBEDDING_SCALE));
}

/**
 * `q` has a row for each 1 in `open`, `[rounds, slots]`. Returns logits, `[queries,
 * maxListedCount]`.
 */
export function scoreListed(config: NetworkConfig, q: Tensor, open: Tensor): Tensor {
  const listed = optionsOf(config.packing);
  const maxListedCount = getFirstSpanColumn(config.packing) - FIRST_LISTED;
  const valueSlots = listed.flatMap((options, slot) => options.map(() => slot));
  const paddingIndex = valueSlots.length;
  const table = new Int32Array(listed.length * maxListedCount).fill(paddingIndex);
  let next = 0;
  listed.forEach((options, slot) =>
    options.forEach((_, index) => (table[slot * maxListedCount + index] = next++)),
  );

  const bySlot = transpose(open, [1, 0]);
  const isQueried = reshape(rowMax(bySlot), [ANY]);
  const flags = concat([gather(isQueried, vector(valueSlots)), vector(Float32Array.of(1))], 0);
  const values = gather(
    constant({ shape: [listed.length, maxListedCount], data: table }),
    nonzero(isQueried),
  );
  const vectors = gather(embedValues(config, flags), gather(exclusiveCumsum(flags), values));

  // Sorts the queries by slot, so that one batched matrix product scores them against their slots'
  // values.
  const roundCount = size(open, 0) as Tensor;
  const pair = nonzero(bySlot);
  const slot = floorDivide(pair, roundCount);
  const row = gather(
    exclusiveCumsum(open),
    add(multiply(subtract(pair, multiply(slot, roundCount)), listed.length), slot),
  );
  const slots = groupRows(gather(exclusiveCumsum(isQueried), slot));
  const logits = add(
    matMul(gather(q, slots.pad(row)), vectors, { transposeB: true }),
    expand(multiply(where(values, '==', paddingIndex), MASKED), 1),
  );
  return gather(slots.unpad(logits), invertPermutation(row));
}
