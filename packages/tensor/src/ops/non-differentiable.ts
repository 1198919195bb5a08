/** Non-differentiable ops. */
import { getTypeAttribute, native, scalar, type Tensor } from '../tensor.js';
import { expand } from './shape.js';

export function onesLike(x: Tensor): Tensor {
  return native('OnesLike', [x]);
}

export function zerosLike(x: Tensor): Tensor {
  return native('ZerosLike', [x]);
}

export function sin(x: Tensor): Tensor {
  return native('Sin', [x]);
}

export function cos(x: Tensor): Tensor {
  return native('Cos', [x]);
}

/** The inclusive cumulative sum of `x` along its first axis. */
export function cumsum(x: Tensor): Tensor {
  return native('Cumsum', [x, scalar(0, 'int32')]);
}

/** Returns the int32 vector `y` for which `y[permutation[i]]` is `i`. */
export function invertPermutation(permutation: Tensor): Tensor {
  return native('InvertPermutation', [permutation]);
}

/** Returns a copy of `matrix` in which row `indices[i]` is `rows[i]`. */
export function scatterRows(matrix: Tensor, indices: Tensor, rows: Tensor): Tensor {
  return native('TensorScatterUpdate', [matrix, expand(indices, 1), rows], {
    attributes: { T: getTypeAttribute(matrix), Tindices: getTypeAttribute(indices) },
  });
}

/** Returns a scalar 0 that is computed after `dependencies`, to run them without fetching their values. */
export function groupDependencies(dependencies: readonly Tensor[]): Tensor {
  return native('Identity', [scalar(0)], { after: dependencies });
}
