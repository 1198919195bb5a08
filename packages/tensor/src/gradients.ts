import { add } from './ops/arithmetic.js';
import { reshape } from './ops/shape.js';
import { scalar, sortTopologically, type Tensor, type Variable } from './tensor.js';

export interface WeightGradient {
  readonly variable: Variable;
  readonly gradient: Tensor;
}

/**
 * Traces the backward pass, and returns the gradient of the scalar `loss` for each trainable
 * weight.
 */
export function computeGradients(
  loss: Tensor,
  isFrozen: (name: string) => boolean = () => false,
): WeightGradient[] {
  const getOperands = (node: Tensor): readonly Tensor[] => node.derivation?.operands ?? [];
  const order = sortTopologically([loss], getOperands);
  const weightDependents = new Set<Tensor>();
  for (const node of order) {
    const { variable } = node;
    const dependsOnWeight = variable
      ? variable.trainable && !isFrozen(variable.name)
      : getOperands(node).some((x) => weightDependents.has(x));
    if (dependsOnWeight) weightDependents.add(node);
  }

  const upstream = new Map([[loss, reshape(scalar(1), loss.shape)]]);
  const byName = new Map<string, WeightGradient>();
  const accumulateGradient = (accumulated: Tensor | undefined, gradient: Tensor): Tensor =>
    accumulated ? add(accumulated, gradient) : gradient;
  for (const node of order.reverse()) {
    if (!weightDependents.has(node)) continue;
    const { variable, derivation } = node;
    const dy = upstream.get(node)!;
    if (variable) {
      byName.set(variable.name, {
        variable,
        gradient: accumulateGradient(byName.get(variable.name)?.gradient, dy),
      });
    }
    derivation?.operands.forEach((operand, index) => {
      if (!weightDependents.has(operand)) return;
      upstream.set(
        operand,
        accumulateGradient(upstream.get(operand), derivation.computeGradient(dy, index)),
      );
    });
  }
  return [...byName.values()];
}
