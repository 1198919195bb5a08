import {
  getTypeAttribute,
  type Initializer,
  native,
  type Shape,
  type Tensor,
  type Variable,
} from './tensor.js';

export function filled(value: number): Initializer {
  return (size) => new Float32Array(size).fill(value);
}

/** Samples from a zero-mean uniform distribution with the standard deviation `deviation`. */
export function uniformInitializer(deviation: number): Initializer {
  const limit = deviation * Math.sqrt(3);
  return (size, random) => new Float32Array(size).map(() => (random.next() * 2 - 1) * limit);
}

export function getHandle(variable: Variable): Tensor {
  const attributes = {
    dtype: { type: 'float32' as const },
    shape: { shape: variable.shape },
    shared_name: variable.name,
  };
  return { ...native('VarHandleOp', [], { dtype: 'resource', shape: [], attributes }), variable };
}

export function readVariable(variable: Variable): Tensor {
  const read = native('ReadVariableOp', [getHandle(variable)], {
    dtype: 'float32',
    shape: variable.shape,
    attributes: { dtype: { type: 'float32' } },
  });
  return { ...read, variable };
}

/**
 * Creates an op that modifies `variable`, such as `AssignVariableOp`. The op runs only if another
 * node lists it in `after`.
 */
export function updateVariable(op: string, variable: Variable, value: Tensor): Tensor {
  return native(op, [getHandle(variable), value], {
    attributes: { dtype: getTypeAttribute(value) },
  });
}

export interface WeightOptions {
  /** Whether the optimizer updates the weight. Default true. */
  readonly trainable?: boolean;
  /** Whether weight decay applies. Default: true for matrices, false for vectors. */
  readonly decays?: boolean;
}

/**
 * Declares a model parameter. Weights with the same `name` are shared across all programs of a
 * session.
 */
export function weight(
  name: string,
  shape: Shape,
  initial: Initializer,
  { trainable = true, decays = shape.length > 1 }: WeightOptions = {},
): Tensor {
  return readVariable({ name, shape, initial, role: 'weight', trainable, decays });
}

/** A variable that persists on the device between runs. It must be set before any run reads it. */
export interface Cache {
  readonly value: Tensor;
  /** Stores `x`, and returns it after the write. */
  set(x: Tensor): Tensor;
}

export function cache(name: string, shape: Shape): Cache {
  const variable: Variable = {
    name,
    shape,
    initial: filled(0),
    role: 'cache',
    trainable: false,
    decays: false,
  };
  return {
    value: readVariable(variable),
    set: (x) =>
      native('Identity', [x], { after: [updateVariable('AssignVariableOp', variable, x)] }),
  };
}
