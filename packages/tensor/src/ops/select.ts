/** Non-differentiable selection ops. */
import { ANY, attachGradient, getTypeAttribute, native, type Tensor, vector } from '../tensor.js';
import { subtract } from './arithmetic.js';
import { cumsum, zerosLike } from './non-differentiable.js';
import { cast, reshape } from './shape.js';

/** Returns the flat indices of the nonzero entries of `x`, as an int32 vector. */
export function nonzero(x: Tensor): Tensor {
  const indices = native('Where', [reshape(x, [ANY])], { dtype: 'int64', shape: [ANY, 1] });
  return attachGradient(reshape(cast(indices, 'int32'), [ANY]), {
    operands: [x],
    computeGradient: () => zerosLike(x),
    runEager: (tf, flags) =>
      tf.tensor1d(
        [...flags.dataSync()].flatMap((flag, index) => (flag ? [index] : [])),
        'int32',
      ),
  });
}

/**
 * Returns the number of ones before each element of the binary `flags`, which is that element's
 * index in the output of `nonzero`.
 */
export function exclusiveCumsum(flags: Tensor): Tensor {
  const flat = cast(reshape(flags, [ANY]), 'int32');
  return subtract(cumsum(flat), flat);
}

/** Returns the maximum of each row of the matrix `x`, with shape `[rows, 1]`. */
export function rowMax(x: Tensor): Tensor {
  return native('Max', [x, vector([1])], {
    shape: [x.shape[0]!, 1],
    attributes: { T: getTypeAttribute(x), keep_dims: true },
  });
}
