import { attachGradient, native, scalar, type Tensor } from '../tensor.js';
import { add, multiply, subtract, sumToShape } from './arithmetic.js';
import type { Dropout } from './dropout.js';
import { matMul } from './matrix.js';
import { rowSum } from './normalize.js';
import { transpose } from './shape.js';

/**
 * Computes `scores`ᵀ · `rows` as (`rows`ᵀ · `scores`)ᵀ. The CPU kernel reads a transposed operand
 * element by element, so transposing the narrower operand is faster.
 */
function sumOverQueries(scores: Tensor, rows: Tensor): Tensor {
  const rank = rows.shape.length;
  const order = [...rows.shape.keys()].toSpliced(-2, 2, rank - 1, rank - 2);
  return transpose(matMul(rows, scores, { transposeA: true }), order);
}

/**
 * Computes softmax(queries · keysᵀ + bias) · values over the last two axes. `queries` must be
 * pre-scaled, and `bias` includes the attention mask. `dropout` applies to the softmax output.
 */
export function attention(
  queries: Tensor,
  keys: Tensor,
  values: Tensor,
  bias?: Tensor,
  dropout?: Dropout,
): Tensor {
  const scores = matMul(queries, keys, { transposeB: true });
  const weights = native('Softmax', [bias ? add(scores, bias) : scores]);
  const mask = dropout?.createMask?.(weights);
  const applyDropout = (x: Tensor): Tensor => (mask ? multiply(x, mask) : x);
  const y = { ...matMul(applyDropout(weights), values) };
  let scoreGradient: { upstream: Tensor; value: Tensor } | undefined;
  return attachGradient(y, {
    operands: [queries, keys, values, bias ?? scalar(0), ...(mask ? [mask] : [])],
    computeGradient(dy, index) {
      if (index === 2) return sumOverQueries(applyDropout(weights), dy);
      if (scoreGradient?.upstream !== dy) {
        const weightGradient = applyDropout(matMul(dy, values, { transposeB: true }));
        // Σⱼ weightⱼ · dWeightⱼ equals dy · y, which is a sum over the head width and not the keys.
        const centred = subtract(weightGradient, rowSum(multiply(dy, y)));
        scoreGradient = { upstream: dy, value: multiply(centred, weights) };
      }
      if (index === 3) return sumToShape(scoreGradient.value, bias!);
      return index === 0
        ? matMul(scoreGradient.value, keys)
        : sumOverQueries(scoreGradient.value, queries);
    },
    runEager(tf, q, k, v, b, dropoutMask) {
      const probabilities = tf.softmax(tf.matMul(q, k, false, true).add(b));
      return tf.matMul(dropoutMask ? probabilities.mul(dropoutMask) : probabilities, v);
    },
  });
}
