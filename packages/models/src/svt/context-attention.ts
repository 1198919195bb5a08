/**
 * Each slot's attention to the dialog, in each round. A slot's query is the same in every round and
 * the bias is constant within a turn, so the softmax over tokens is factored exactly into two
 * steps: once within each turn, and then over turns for each round.
 */
import {
  add,
  ANY,
  atLeast,
  atMost,
  divide,
  exp,
  expand,
  gather,
  type Initializer,
  input,
  log,
  logSoftmax,
  matMul,
  multiply,
  range,
  reshape,
  rowMax,
  rowSum,
  size,
  sizes,
  subtract,
  type Tensor,
  transpose,
  uniformInitializer,
  vector,
  weight,
  where,
} from '@slotflow/tensor';

import { dense } from '../layers/dense.js';
import { groupRows } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createFullLayout } from '../layers/post-norm.js';
import { mapKeyValues, projectKeyValues, toAttentionMask } from '../layers/transformer.js';
import { computeTurnWeight, type Decay, MAX_TURN_DISTANCE } from './decay.js';

/** φ maps a turn of weight Ω to the row ceil(50 Ω) of an embedding table. Ω is at most 1.35. */
const BIAS_TABLE = { perUnit: 50, rows: 69, width: 32 };
/**
 * Under PCE, the initial score penalty is `slope` per turn of distance, for up to `turns` turns.
 */
const RECENCY = { slope: 1, turns: 3 };

export interface ContextOptions {
  readonly heads: number;
  /** Each slot's value type, as an index below `typeCount`. */
  readonly slotTypes: readonly number[];
  readonly typeCount: number;
  /** `undefined` disables the bias. */
  readonly decay: Decay | undefined;
  /** Whether to add a turn distance bias. Under PCE, segment ids cannot mark the current turn. */
  readonly recency: boolean;
}

/**
 * Returns φ(Ω)W for a marked turn at each distance, minus that of an unmarked turn: `[distances,
 * heads]`.
 */
function computeMarkedTurnBias(decay: Decay, heads: number): Tensor {
  const { perUnit, rows, width } = BIAS_TABLE;
  // The bias is initialized to Ω: the table's first column is Ω, and W selects only that column.
  const initializeLevels: Initializer = (length, random) =>
    uniformInitializer(0.1)(length, random).map((noise, i) =>
      i % width ? noise : i / width / perUnit,
    );
  const bias = matMul(
    weight('bias.levels', [rows, width], initializeLevels, { decays: false }),
    weight('bias.heads', [width, heads], (n) => new Float32Array(n).fill(1, 0, heads), {
      decays: false,
    }),
  );
  const marked = Array.from({ length: MAX_TURN_DISTANCE + 1 }, (_, n) =>
    Math.ceil(perUnit * computeTurnWeight(decay, n)),
  );
  return subtract(gather(bias, vector(marked)), gather(bias, vector([0])));
}

/** The slots' scaled queries, once for each sequence of `keys`: `[sequences, heads, slots, head width]`. */
export function repeatQueries(name: string, slots: Tensor, keys: Tensor): Tensor {
  const [slotCount, width] = slots.shape as [number, number];
  const heads = keys.shape[1]!;
  const queries = multiply(dense(`${name}.query`, slots, width), (width / heads) ** -0.5);
  const byHead = transpose(reshape(queries, [1, slotCount, heads, width / heads]), [0, 2, 1, 3]);
  return gather(byHead, multiply(range(size(keys, 0)), 0));
}

/**
 * Returns, for each part, head and slot, the attention output within the part and the log-sum-exp
 * of its scores.
 */
function summarizeParts(
  slots: Tensor,
  text: Tensor,
  heads: number,
): Record<'mean' | 'logSumExp', Tensor> {
  const slotCount = slots.shape[0]!;
  const groups = groupRows(declareIntegerInput('part'));
  const { keys, values } = mapKeyValues(projectKeyValues('context', text), (x) =>
    groups.splitHeads(x, heads),
  );
  const scores = add(
    matMul(repeatQueries('context', slots, keys), keys, { transposeB: true }),
    createFullLayout(groups).bias,
  ); // [parts, heads, slots, tokens]
  const maxScore = reshape(rowMax(reshape(scores, [ANY, size(scores, 3)])), [
    ANY,
    heads,
    slotCount,
    1,
  ]);
  const weights = exp(subtract(scores, maxScore));
  const total = rowSum(weights);
  return {
    mean: divide(matMul(weights, values), total),
    logSumExp: add(log(total), maxScore),
  };
}

/**
 * Attends from `slots`, `[slots, width]`, to `text`, `[tokens, width]`. Returns `[rounds × slots,
 * width]`.
 */
export function attendToContext(slots: Tensor, text: Tensor, options: ContextOptions): Tensor {
  const { heads, decay } = options;
  const [slotCount, width] = slots.shape as [number, number];
  const parts = groupRows(declareIntegerInput('partWindow'));
  const rounds = groupRows(declareIntegerInput('roundWindow'));
  const { mean, logSumExp } = summarizeParts(slots, text, heads);

  // The tensors below have the axes [windows, heads, slots, rounds, parts].
  const broadcastToSlots = (x: Tensor): Tensor => expand(expand(x, 1), 1);
  const turnOffset = subtract(
    expand(rounds.pad(declareIntegerInput('roundTurn')), 2),
    expand(parts.pad(declareIntegerInput('partTurn')), 1),
  );
  const distance = atMost(atLeast(turnOffset, 0), MAX_TURN_DISTANCE);
  const gatherByDistance = (table: Tensor): Tensor =>
    expand(transpose(gather(table, distance), [0, 3, 1, 2]), 2);
  const isVisible = multiply(where(turnOffset, '>=', 0), expand(parts.paddingMask, 1));
  let sharedBias = broadcastToSlots(toAttentionMask(isVisible));
  if (options.recency) {
    const initializeSlopes: Initializer = (length) =>
      new Float32Array(length).map(
        (_, i) => -RECENCY.slope * Math.min(Math.floor(i / heads), RECENCY.turns),
      );
    const table = weight('context.recency', [MAX_TURN_DISTANCE + 1, heads], initializeSlopes, {
      decays: false,
    });
    sharedBias = add(sharedBias, gatherByDistance(table));
  }
  let scores = add(transpose(parts.pad(logSumExp), [0, 2, 3, 4, 1]), sharedBias);
  if (decay) {
    const marks = parts.pad(reshape(input('marks', 'float32', [ANY]), [ANY, options.typeCount]));
    const slotTypeOneHot = where(
      expand(vector(options.slotTypes), 1),
      '==',
      expand(range(options.typeCount), 0),
    );
    const flat = matMul(reshape(marks, [ANY, options.typeCount]), slotTypeOneHot, {
      transposeB: true,
    });
    const marked = transpose(reshape(flat, [...sizes(parts.paddingMask), slotCount]), [0, 2, 1]);
    const bias = multiply(
      expand(expand(marked, 1), 3),
      gatherByDistance(computeMarkedTurnBias(decay, heads)),
    );
    scores = add(scores, bias);
  }
  const attentionWeights = exp(logSoftmax(scores));
  let attended = matMul(attentionWeights, transpose(parts.pad(mean), [0, 2, 3, 1, 4]));
  if (options.recency) {
    const currentTurnWeight = rowSum(
      multiply(attentionWeights, broadcastToSlots(where(turnOffset, '==', 0))),
    );
    const segment = reshape(weight('context.current', [width], uniformInitializer(1)), [
      1,
      heads,
      1,
      1,
      width / heads,
    ]);
    attended = add(attended, multiply(currentTurnWeight, segment));
  }
  const byRound = reshape(transpose(attended, [0, 3, 2, 1, 4]), [
    ...sizes(rounds.paddingMask),
    slotCount * width,
  ]);
  return dense('context.out', reshape(rounds.unpad(byRound), [ANY, width]), width);
}
