/**
 * One query per (round, slot) attends to the encoded prefix and scores every choice for the slot:
 * keep, none, a listed value, or a span of the prefix. A pair index is `round × slots + slot`.
 */
import { FIRST_LISTED } from '@slotflow/pack';
import {
  add,
  addBias,
  ANY,
  atLeast,
  atMost,
  attention,
  cast,
  concat,
  type Dropout,
  expand,
  floorDivide,
  gather,
  input,
  log,
  logSoftmax,
  matMul,
  multiply,
  nonzero,
  onesLike,
  range,
  reduceMax,
  reshape,
  rmsNorm,
  size,
  subtract,
  type Tensor,
  vector,
  weight,
  where,
} from '@slotflow/tensor';

import { createEmbeddingTable, dense, embed } from '../layers/dense.js';
import { groupRows, type Groups } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createFullLayout } from '../layers/post-norm.js';
import {
  applyAttention,
  createPrefixMask,
  feedForward,
  MASKED,
  multiHeadAttention,
  projectKeyValues,
} from '../layers/transformer.js';
import { embedText } from './backbone.js';
import { encodeDialog } from './encoder.js';
import { type Gate, gateDomains } from './gate.js';
import { scoreListed } from './listed.js';
import { indexDomains } from './schema.js';
import type { NetworkConfig } from './settings.js';
import {
  appendKvCache,
  computeHeadBias,
  computeRelativeOffsets,
  computeRelativePositions,
  type TokenSelector,
} from './token-selection.js';

/**
 * The initial bias of the keep choice. It is high because most slots are unchanged in most rounds.
 */
const KEEP_LOGIT = 7;

export interface Choices {
  readonly gate: Gate;
  /** The pair index of each query. */
  readonly pairs: Tensor;
  /** Log-probabilities, `[queries, getFirstSpanColumn() + max window length]`. */
  readonly choices: Tensor;
  /** Logits for a span's last token, `[queries, max window length]`. */
  readonly ends: Tensor;
}

export interface PassOptions {
  readonly selectTokens: TokenSelector;
  readonly dropout: Dropout;
  /** Whether the batch has targets, which the gate uses for teacher forcing. */
  readonly hasTargets?: boolean;
}

export function scoreChoices(
  config: NetworkConfig,
  { selectTokens, dropout, hasTargets = false }: PassOptions,
): Choices {
  const { ontology, packing, settings } = config;
  const { width, heads } = settings;
  const { slots, types } = ontology;
  const text = encodeDialog(config, selectTokens, dropout);
  const tokens = text.selection.all;

  const roundToken = declareIntegerInput('roundToken');
  const selectAllPairs = (): Tensor =>
    add(cast(expand(onesLike(roundToken), 1), 'float32'), vector(new Float32Array(slots.length)));
  const gate = packing.gate
    ? gateDomains(config, gather(text.rows, roundToken), hasTargets)
    : { open: selectAllPairs() };
  const pairs = nonzero(gate.open);
  const round = floorDivide(pairs, slots.length);
  const slot = subtract(pairs, multiply(round, slots.length));
  const marker = gather(roundToken, round);
  const groups = groupRows(gather(declareIntegerInput('window'), marker));
  const rounds = groupRows(round);
  const queryTokens = groups.pad(marker);
  const { mask, distance } = computeRelativePositions(text.selection, queryTokens); // [windows, queries, tokens]

  const { domains, slotDomains } = indexDomains(ontology);
  const slotTypes = vector(slots.map(({ type }) => types.indexOf(type)));
  const { backbone } = packing;
  const slotVectors = add(
    createEmbeddingTable('slot', slots.length, width),
    embed('domain', vector(slotDomains), domains.length, width),
    embed('valueType', slotTypes, types.length, width),
    ...(backbone
      ? [embedText('slot', [slots.length, backbone.sizes.width], range(slots.length), width)]
      : []),
  );

  const utterances = gatherUtteranceRows(text.rows, tokens, roundToken);
  const pooled = attention(
    rounds.pad(gather(multiply(dense('pool.query', slotVectors, width), width ** -0.5), slot)),
    utterances.rows,
    utterances.rows,
    utterances.mask,
  );
  let q = add(gather(slotVectors, slot), gather(text.rows, marker), rounds.unpad(pooled));

  const valueTypeBias = computeValueTypeBias(
    tokens,
    groups.pad(gather(slotTypes, slot)),
    queryTokens,
    types.length,
  );
  const bias = computeHeadBias(
    { mask: add(mask, multiply(valueTypeBias, settings.samplingBias)), distance },
    heads,
  );
  // With the gate, rounds differ in their number of queries.
  const peerMask = packing.gate ? createFullLayout(rounds).bias : undefined;
  for (let layer = 0; layer < settings.queryLayers; layer++) {
    const name = `query.${layer}`;
    const keyValues = appendKvCache(
      text.selection,
      `${name}.text`,
      projectKeyValues(`${name}.text`, text.computedRows),
      heads,
    );
    const queries = { rows: rmsNorm(q), groups };
    q = add(q, dropout(multiHeadAttention(`${name}.text`, queries, keyValues, { heads, bias })));
    const peers = { rows: rmsNorm(q), groups: rounds };
    q = add(q, dropout(applyAttention(`${name}.slots`, peers, peers, { heads, bias: peerMask })));
    q = add(q, dropout(feedForward(`${name}.feedForward`, rmsNorm(q), settings.feedForward)));
  }
  q = rmsNorm(q);

  const padded = tokens.pad(text.rows); // [windows, tokens, width]
  const computePointerLogits = (name: string): Tensor =>
    matMul(groups.pad(multiply(dense(name, q, width), width ** -0.5)), padded, {
      transposeB: true,
    });
  const recency = multiply(
    groups.pad(dense('start.recency', q, 1)),
    log(add(atLeast(distance, 0), 1)),
  );
  const starts = add(
    computePointerLogits('start'),
    recency,
    add(mask, multiply(flagMarkerTokens(tokens), MASKED)),
  );
  const keepOrNone = addBias(
    dense('keepOrNone', q, FIRST_LISTED, { bias: false }),
    weight('keepOrNone.bias', [FIRST_LISTED], () => Float32Array.of(KEEP_LOGIT, 0)),
  );
  const listed = scoreListed(config, q, gate.open);
  return {
    gate,
    pairs,
    choices: logSoftmax(concat([keepOrNone, listed, groups.unpad(starts)], 1)),
    ends: groups.unpad(computePointerLogits('end')),
  };
}

/**
 * Returns the rows of the utterances that start at `markers`, `[markers, maxLength, width]`, and
 * their padding mask.
 */
function gatherUtteranceRows(
  rows: Tensor,
  { position }: Groups,
  markers: Tensor,
): Record<'rows' | 'mask', Tensor> {
  const lengths = gather(subtract(declareIntegerInput('prefixEnd'), position), markers);
  const maxLength = reduceMax(lengths);
  const offsets = atMost(expand(range(maxLength), 0), expand(subtract(lengths, 1), 1));
  return {
    rows: gather(rows, add(expand(markers, 1), offsets)),
    mask: createPrefixMask(expand(lengths, 1), maxLength),
  };
}

/**
 * Returns SVT-DST's attention bias, `[windows, queries, tokens]`. For the tokens of a round that is
 * marked with the query's value type, it is the integral of 1 - x/30 over that round's distance;
 * elsewhere it is 0.
 */
function computeValueTypeBias(
  tokens: Groups,
  queryTypes: Tensor,
  queryTokens: Tensor,
  typeCount: number,
): Tensor {
  const turn = declareIntegerInput('turn');
  const marks = tokens.pad(gather(input('marks', 'float32', [ANY, typeCount]), turn));
  const typeOneHot = where(
    expand(queryTypes, 2),
    '==',
    reshape(range(typeCount), [1, 1, typeCount]),
  );
  const decay = atLeast(
    add(multiply(computeRelativeOffsets(turn, tokens, queryTokens), -1 / 30), 59 / 60),
    1 / 60,
  );
  return multiply(matMul(typeOneHot, marks, { transposeB: true }), decay);
}

/** Returns 1 at the marker token that starts each utterance: `[windows, 1, tokens]`. */
function flagMarkerTokens(tokens: Groups): Tensor {
  const { position } = tokens;
  const previous = atLeast(subtract(range(size(position, 0)), 1), 0);
  const isUtteranceStart = where(
    position,
    '==',
    gather(declareIntegerInput('prefixEnd'), previous),
  );
  return expand(tokens.pad(atMost(add(isUtteranceStart, where(position, '==', 0)), 1)), 1);
}
