/** Ops that rescale the last axis, each with a fused gradient. */
import { attachGradient, native, type Tensor } from '../tensor.js';
import { add, divide, exp, multiply, subtract, sum } from './arithmetic.js';
import { cast, size, toSizeScalar } from './shape.js';

export function rowSum(x: Tensor): Tensor {
  return sum(x, [x.shape.length - 1]);
}

function computeRowMean(x: Tensor): Tensor {
  return divide(rowSum(x), cast(toSizeScalar(size(x, -1)), 'float32'));
}

/** Scales each row to a root mean square of 1. */
export function rmsNorm(x: Tensor, epsilon = 1e-6): Tensor {
  const scale = native('Rsqrt', [add(computeRowMean(native('Square', [x])), epsilon)]);
  const y = native('Mul', [x, scale]);
  return attachGradient(y, {
    operands: [x],
    computeGradient: (dy) =>
      multiply(subtract(dy, multiply(y, computeRowMean(multiply(dy, y)))), scale),
    runEager: (tf, rows) => rows.mul(tf.rsqrt(rows.square().mean(-1, true).add(epsilon))),
  });
}

/** Normalizes each row to mean 0 and variance 1. */
export function standardize(x: Tensor, epsilon: number): Tensor {
  return rmsNorm(subtract(x, computeRowMean(x)), epsilon);
}

export function logSoftmax(x: Tensor): Tensor {
  const y = native('LogSoftmax', [x]);
  return attachGradient(y, {
    operands: [x],
    computeGradient: (dy) => subtract(dy, multiply(exp(y), rowSum(dy))),
    runEager: (tf, rows) => tf.logSoftmax(rows),
  });
}
