import { input, native, type Tensor, vector } from '../tensor.js';
import { add, multiply, where } from './arithmetic.js';
import { sizes, toSizeVector } from './shape.js';

/** The name of the `[seed, step]` input that seeds every random op of a step. */
export const STEP_KEY = 'stepKey';

export interface Dropout {
  (x: Tensor): Tensor;
  /** Samples a scaled mask with the shape of `x`. Undefined when the rate is 0. */
  readonly createMask?: (x: Tensor) => Tensor;
}

/**
 * Returns a function that creates a dropout for a given rate. Masks are sampled inside the graph
 * from (seed, step, call site), so a resumed run samples the same masks as an uninterrupted run.
 * All dropouts of one factory share a call site counter, so their seeds are distinct. Use one
 * factory per trace.
 */
export function createDropoutFactory(): (rate: number) => Dropout {
  const key = input(STEP_KEY, 'int32', [2]);
  let callSiteIndex = 0;
  const sampleMask = (x: Tensor, rate: number): Tensor => {
    const seed = add(multiply(key, vector([1009, 1])), vector([callSiteIndex++, 0]));
    const uniform = native('StatelessRandomUniform', [toSizeVector(sizes(x)), seed], {
      dtype: 'float32',
      shape: x.shape,
      attributes: { dtype: { type: 'float32' }, Tseed: { type: 'int32' } },
    });
    return multiply(where(uniform, '>=', rate), 1 / (1 - rate));
  };
  return (rate) => {
    if (rate === 0) return (x) => x;
    const createMask = (x: Tensor): Tensor => sampleMask(x, rate);
    return Object.assign((x: Tensor) => multiply(x, createMask(x)), { createMask });
  };
}

/** Creates the dropout for a trace that uses a single `rate`. */
export function createDropout(rate: number): Dropout {
  return createDropoutFactory()(rate);
}
