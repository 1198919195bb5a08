/** Element-wise ops and sums. Operands broadcast along axes whose size is known to be 1. */
import {
  ANY,
  attachGradient,
  type Derivation,
  getTypeAttribute,
  native,
  scalar,
  type Shape,
  type Tensor,
  vector,
} from '../tensor.js';
import { cast, reshape, sizes, toSizeVector } from './shape.js';

export type Operand = Tensor | number;

function computeBroadcastShape(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [x = 1, y = 1] = [a[a.length - rank + axis], b[b.length - rank + axis]];
    if (x === 1 || y === 1) return x * y;
    if (x !== y && x !== ANY && y !== ANY) throw new Error(`[${a}] and [${b}] do not broadcast`);
    return Math.max(x, y);
  });
}

/** Undoes broadcasting: sums `dy` over the axes along which `operand` was repeated. */
export function sumToShape(dy: Tensor, operand: Tensor): Tensor {
  const extraAxisCount = dy.shape.length - operand.shape.length;
  const axes = dy.shape.flatMap((length, axis) =>
    axis < extraAxisCount || (operand.shape[axis - extraAxisCount] === 1 && length !== 1)
      ? [axis]
      : [],
  );
  return axes.length === 0 ? dy : reshape(sum(dy, axes), sizes(operand));
}

function createPairwiseOp(op: string, a: Tensor, b: Operand): Tensor {
  const other = typeof b === 'number' ? scalar(b, a.dtype) : b;
  return native(op, [a, other], { shape: computeBroadcastShape(a.shape, other.shape) });
}

function createBinaryOp(
  result: Tensor,
  computeGradient: (dy: Tensor, index: number) => Tensor,
  runEager: Derivation['runEager'],
): Tensor {
  return attachGradient(result, {
    operands: result.inputs,
    computeGradient: (dy, index) => sumToShape(computeGradient(dy, index), result.inputs[index]!),
    runEager,
  });
}

function createUnaryOp(
  op: string,
  x: Tensor,
  computeGradient: (dy: Tensor, y: Tensor) => Tensor,
  runEager: Derivation['runEager'],
): Tensor {
  const y = native(op, [x]);
  return attachGradient(y, {
    operands: [x],
    computeGradient: (dy) => computeGradient(dy, y),
    runEager,
  });
}

export function add(first: Tensor, ...others: Operand[]): Tensor {
  return others.reduce<Tensor>(
    (a, b) =>
      createBinaryOp(
        createPairwiseOp('AddV2', a, b),
        (dy) => dy,
        (tf, x, y) => tf.add(x, y),
      ),
    first,
  );
}

export function subtract(a: Tensor, b: Operand): Tensor {
  return createBinaryOp(
    createPairwiseOp('Sub', a, b),
    (dy, index) => (index === 0 ? dy : native('Neg', [dy])),
    (tf, x, y) => tf.sub(x, y),
  );
}

export function multiply(a: Tensor, b: Operand): Tensor {
  const y = createPairwiseOp('Mul', a, b);
  return createBinaryOp(
    y,
    (dy, index) => multiply(dy, y.inputs[1 - index]!),
    (tf, p, q) => tf.mul(p, q),
  );
}

export function divide(a: Tensor, b: Operand): Tensor {
  const y = createPairwiseOp('RealDiv', a, b);
  return createBinaryOp(
    y,
    (dy, index) => divide(index === 0 ? dy : multiply(dy, native('Neg', [y])), y.inputs[1]!),
    (tf, p, q) => tf.div(p, q),
  );
}

export function exp(x: Tensor): Tensor {
  return createUnaryOp('Exp', x, multiply, (tf, value) => tf.exp(value));
}

export function log(x: Tensor): Tensor {
  return createUnaryOp(
    'Log',
    x,
    (dy) => divide(dy, x),
    (tf, value) => tf.log(value),
  );
}

export function relu(x: Tensor): Tensor {
  return createUnaryOp(
    'Relu',
    x,
    (dy, y) => native('ReluGrad', [dy, y]),
    (tf, value) => tf.relu(value),
  );
}

export function sigmoid(x: Tensor): Tensor {
  return createUnaryOp(
    'Sigmoid',
    x,
    (dy, y) => native('SigmoidGrad', [y, dy]),
    (tf, value) => tf.sigmoid(value),
  );
}

/** Computes log(1 + eˣ). */
export function softplus(x: Tensor): Tensor {
  return createUnaryOp(
    'Softplus',
    x,
    (dy) => multiply(dy, sigmoid(x)),
    (tf, value) => tf.softplus(value),
  );
}

/** The gradient of the square root is infinite at `x` = 0. */
export function sqrt(x: Tensor): Tensor {
  return createUnaryOp(
    'Sqrt',
    x,
    (dy, y) => native('SqrtGrad', [y, dy]),
    (tf, value) => tf.sqrt(value),
  );
}

/** Computes x · Φ(x), with the exact normal CDF instead of the tanh approximation. */
export function gelu(x: Tensor): Tensor {
  const cdf = add(multiply(native('Erf', [multiply(x, Math.SQRT1_2)]), 0.5), 0.5);
  return attachGradient(native('Mul', [x, cdf]), {
    operands: [x],
    computeGradient(dy) {
      const density = exp(add(multiply(native('Square', [x]), -0.5), -Math.log(2 * Math.PI) / 2));
      return multiply(dy, add(multiply(x, density), cdf));
    },
    runEager: (tf, value) => value.mul(tf.erf(value.mul(Math.SQRT1_2)).add(1)).div(2),
  });
}

/** Sums over `axes` (default: all), and keeps the reduced axes with size 1. */
export function sum(x: Tensor, axes: readonly number[] = [...x.shape.keys()]): Tensor {
  const result = native('Sum', [x, vector(axes)], {
    shape: x.shape.map((length, axis) => (axes.includes(axis) ? 1 : length)),
    attributes: { T: getTypeAttribute(x), keep_dims: true },
  });
  return attachGradient(result, {
    operands: [x],
    computeGradient: (dy) =>
      native('BroadcastTo', [dy, toSizeVector(sizes(x))], { shape: x.shape }),
    runEager: (tf, value) => tf.sum(value, [...axes], true),
  });
}

/** Returns the element-wise maximum of `a` and `b`. Non-differentiable. */
export function atLeast(a: Tensor, b: Operand): Tensor {
  return createPairwiseOp('Maximum', a, b);
}

/** Returns the element-wise minimum of `a` and `b`. Non-differentiable. */
export function atMost(a: Tensor, b: Operand): Tensor {
  return createPairwiseOp('Minimum', a, b);
}

export function floorDivide(a: Tensor, b: Operand): Tensor {
  return createPairwiseOp('FloorDiv', a, b);
}

/** Returns the maximum of the vector `x`, as a scalar. Non-differentiable. */
export function reduceMax(x: Tensor): Tensor {
  return native('Max', [x, vector([0])], { shape: [] });
}

/** Returns the column index of the first maximum in each row of the matrix `x`. */
export function argMax(x: Tensor): Tensor {
  const attributes = { T: getTypeAttribute(x), output_type: { type: 'int32' as const } };
  return native('ArgMax', [x, scalar(1, 'int32')], {
    dtype: 'int32',
    shape: [x.shape[0]!],
    attributes,
  });
}

/**
 * Returns a float32 mask that is 1 where `comparison` is true and 0 elsewhere. Integers must be
 * below 2²⁴: they are compared as float32, since a GPU would compare them in host memory and then
 * copy the entire mask.
 */
export function where(a: Tensor, comparison: '<' | '>=' | '==' | '!=', b: Operand): Tensor {
  const op = { '<': 'Less', '>=': 'GreaterEqual', '==': 'Equal', '!=': 'NotEqual' }[comparison];
  const toFloat = (x: Tensor): Tensor => (x.dtype === 'int32' ? cast(x, 'float32') : x);
  const mask = createPairwiseOp(op, toFloat(a), typeof b === 'number' ? b : toFloat(b));
  return cast({ ...mask, dtype: 'bool' }, 'float32');
}
