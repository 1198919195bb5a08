/** Distance matching: p(value) is the softmax of the negative distances to a slot's candidates. */
import { formatValueText } from '@slotflow/pack';
import {
  add,
  ANY,
  concat,
  constant,
  expand,
  gather,
  logSoftmax,
  matMul,
  multiply,
  range,
  relu,
  reshape,
  rowSum,
  size,
  sqrt,
  type Tensor,
  transpose,
  vector,
} from '@slotflow/tensor';

import { MASKED } from '../layers/transformer.js';

/** Keeps the square root's gradient finite where a distance is 0. */
const DISTANCE_EPSILON = 1e-4;

/** Slots with similar candidate counts, which are scored in one matrix product. */
interface SlotBucket {
  readonly slots: readonly number[];
  /** The maximum candidate count in the bucket, to which every slot is padded. */
  readonly columns: number;
}

/** Maps each slot's candidates to columns of a round's scores. */
export interface CandidateLayout {
  readonly buckets: readonly SlotBucket[];
  readonly firstColumn: readonly number[];
  /** For each column, its row in the table of values; 0 at padding. */
  readonly valueRow: Int32Array;
  /** For each column, MASKED at padding and 0 elsewhere. */
  readonly mask: Float32Array;
}

/**
 * Buckets slots by powers of two of their candidate counts, so padding less than doubles the
 * computation.
 */
export function layOutCandidates(
  candidates: readonly (readonly string[])[],
  texts: readonly string[],
): CandidateLayout {
  const getCandidateCount = (slot: number): number => candidates[slot]!.length;
  const powers = candidates.map(({ length }) => Math.ceil(Math.log2(length)));
  const buckets = [...new Set(powers)].map((power) => {
    const slots = [...powers.keys()].filter((slot) => powers[slot] === power);
    return { slots, columns: Math.max(...slots.map(getCandidateCount)) };
  });
  const total = buckets.reduce((sum, { slots, columns }) => sum + slots.length * columns, 0);
  const rows = new Map(texts.map((text, row) => [text, row]));
  const [valueRow, mask] = [new Int32Array(total), new Float32Array(total).fill(MASKED)];
  const firstColumn = candidates.map(() => 0);
  let nextColumn = 0;
  for (const { slots, columns } of buckets) {
    for (const slot of slots) {
      firstColumn[slot] = nextColumn;
      valueRow.set(
        candidates[slot]!.map((value) => rows.get(formatValueText(value))!),
        nextColumn,
      );
      mask.fill(0, nextColumn, nextColumn + getCandidateCount(slot));
      nextColumn += columns;
    }
  }
  return { buckets, firstColumn, valueRow, mask };
}

/** Maps `queries`, `[rounds × slots, width]`, to log-probabilities, `[rounds, columns]`. */
export function scoreCandidates(queries: Tensor, values: Tensor, layout: CandidateLayout): Tensor {
  const slotCount = layout.firstColumn.length;
  const rounds = size(reshape(queries, [ANY, slotCount, queries.shape[1]!]), 0);
  const computeSquaredNorm = (x: Tensor): Tensor => rowSum(multiply(x, x));
  const scores = layout.buckets.map(({ slots, columns }) => {
    const first = layout.firstColumn[slots[0]!]!;
    const sliceBucket = (columnValues: Int32Array | Float32Array, shape: number[]): Tensor =>
      constant({ shape, data: columnValues.slice(first, first + slots.length * columns) });
    const rows = add(expand(vector(slots), 1), expand(multiply(range(rounds), slotCount), 0));
    const queryVectors = gather(queries, rows); // [slots, rounds, width]
    const valueVectors = gather(values, sliceBucket(layout.valueRow, [slots.length, columns]));
    const squared = add(
      matMul(multiply(queryVectors, -2), valueVectors, { transposeB: true }),
      computeSquaredNorm(queryVectors),
      transpose(computeSquaredNorm(valueVectors), [0, 2, 1]),
    );
    const distance = sqrt(add(relu(squared), DISTANCE_EPSILON));
    const logits = add(
      multiply(distance, -1),
      sliceBucket(layout.mask, [slots.length, 1, columns]),
    );
    return reshape(transpose(logSoftmax(logits), [1, 0, 2]), [ANY, slots.length * columns]);
  });
  return concat(scores, 1);
}
