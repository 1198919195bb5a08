/** Segment reductions: each op reduces the rows of a segment to a single row. */
import { attachGradient, getTypeAttribute, native, type Tensor } from '../tensor.js';
import { add, exp, log, multiply, subtract, where } from './arithmetic.js';
import { gather, getStaticShape, segmentSum, type Size, toSizeScalar } from './shape.js';

/** Returns the column-wise maximum of the rows of `x` in each segment. No segment may be empty. */
export function segmentMax(x: Tensor, segments: Tensor, count: Size): Tensor {
  const segmentCount = toSizeScalar(count);
  const y = native('UnsortedSegmentMax', [x, segments, segmentCount], {
    shape: [...getStaticShape([count]), ...x.shape.slice(1)],
    attributes: { T: getTypeAttribute(x), Tindices: getTypeAttribute(segments) },
  });
  return attachGradient(y, {
    operands: [x, segments, segmentCount],
    computeGradient: (dy) => multiply(gather(dy, segments), where(x, '==', gather(y, segments))),
    runEager(tf, rows, ids, n) {
      const segmentIds = ids.arraySync() as number[];
      return tf.stack(
        Array.from({ length: n.arraySync() as number }, (_, segment) =>
          tf
            .gather(
              rows,
              [...segmentIds.keys()].filter((row) => segmentIds[row] === segment),
            )
            .max(0),
        ),
      );
    },
  });
}

/** log Σ exp over the entries of vector `x` in each segment. No segment may be empty. */
export function segmentLogSumExp(x: Tensor, segments: Tensor, count: Size): Tensor {
  // The result is invariant to the subtracted maxima, so their gradient is stopped.
  const maxima = { ...segmentMax(x, segments, count), derivation: undefined };
  return add(log(segmentSum(exp(subtract(x, gather(maxima, segments))), segments, count)), maxima);
}
