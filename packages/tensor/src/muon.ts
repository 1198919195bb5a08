/**
 * Muon (Jordan et al., 2024) updates a matrix by its orthogonalized momentum. Equalizing the
 * singular values makes rare directions train as fast as frequent directions.
 */
import { add, divide, multiply, sqrt } from './ops/arithmetic.js';
import { matMul } from './ops/matrix.js';
import { native, type Tensor, type Variable } from './tensor.js';
import { readVariable, updateVariable } from './variable.js';

const MOMENTUM = 0.95;
/** A Newton-Schulz step maps each singular value s to A s + B s³ + C s⁵. */
const [A, B, C] = [3.4445, -4.775, 2.0315];
const NEWTON_SCHULZ_STEPS = 5;
/**
 * The root mean square of an Adam update. Muon's update is scaled to match, so both can use one
 * learning rate.
 */
const ADAM_UPDATE_RMS = 0.2;

/** Returns `matrix` with its singular values normalized to approximately 1. */
function orthogonalizeMatrix(matrix: Tensor): Tensor {
  const isWide = matrix.shape[0]! <= matrix.shape[1]!;
  const norm = sqrt(add(multiply(native('L2Loss', [matrix], { shape: [] }), 2), 1e-20));
  let x = divide(matrix, norm);
  for (let step = 0; step < NEWTON_SCHULZ_STEPS; step++) {
    const gram = matMul(x, x, isWide ? { transposeB: true } : { transposeA: true });
    const polynomial = add(multiply(gram, B), multiply(matMul(gram, gram), C));
    x = add(multiply(x, A), isWide ? matMul(polynomial, x) : matMul(x, polynomial));
  }
  return x;
}

/** Accumulates the gradient into `momentum`, and returns the update for a learning rate of 1. */
export function computeMuonDirection(gradient: Tensor, momentum: Variable): Tensor {
  const updatedMomentum = add(multiply(readVariable(momentum), MOMENTUM), gradient);
  const direction = orthogonalizeMatrix(add(multiply(updatedMomentum, MOMENTUM), gradient));
  const scale = ADAM_UPDATE_RMS * Math.sqrt(Math.max(...momentum.shape));
  return native('Identity', [multiply(direction, scale)], {
    after: [updateVariable('AssignVariableOp', momentum, updatedMomentum)],
  });
}
