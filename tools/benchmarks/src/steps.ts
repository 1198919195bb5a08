/** Runs training steps, and times them or counts their FLOPs. */
import {
  type adamWStep,
  add,
  cast,
  compile,
  type HostTensors,
  initialValues,
  multiply,
  native,
  type Program,
  size,
  stepFeeds,
  type Tensor,
} from '@slotflow/tensor';

import { listGraphNodes } from './graph-nodes.js';

export type Step = ReturnType<typeof adamWStep>;

export interface Training {
  readonly step: Step;
  /** Omitted weights are initialized from the seed. */
  readonly weights: HostTensors;
  readonly batches: readonly HostTensors[];
  readonly learningRate: number;
}

const SEED = 1;

async function runBatches<P extends Program>(
  program: P,
  { weights, batches, learningRate }: Training,
): Promise<{ getValue: (name: keyof P) => number; seconds: number }[]> {
  using session = await compile([program]);
  session.write(initialValues(session.variables, SEED, weights));
  return batches.map((batch, index) => {
    const feeds = { ...batch, ...stepFeeds({ seed: SEED, step: index + 1, learningRate }) };
    const startTime = performance.now();
    const outputs = session.run(program, feeds);
    const seconds = (performance.now() - startTime) / 1000;
    return { getValue: (name) => outputs[name].data[0]!, seconds };
  });
}

/** Runs the first batch twice. The warm-up run provides a loss and is not timed. */
export async function timeSteps(
  training: Training,
): Promise<{ losses: number[]; seconds: number }> {
  const batches = [training.batches[0]!, ...training.batches];
  const steps = await runBatches(training.step, { ...training, batches });
  return {
    losses: steps.map(({ getValue }) => getValue('loss')),
    seconds: steps.slice(1).reduce((sum, { seconds }) => sum + seconds, 0),
  };
}

/**
 * Returns the number of multiply-adds in the matrix multiplication `product`, at its runtime
 * shapes.
 */
function countMultiplyAdds(product: Tensor): Tensor {
  const { transpose_a, adj_x } = product.attributes;
  const innerSize = size(product.inputs[0]!, transpose_a || adj_x ? -2 : -1);
  const entries = cast(native('Size', [product], { dtype: 'int32', shape: [] }), 'float32');
  return multiply(entries, typeof innerSize === 'number' ? innerSize : cast(innerSize, 'float32'));
}

/** Counts the matrix multiplication FLOPs of all steps, including attention padding. */
export async function countMatmulFlops(training: Training): Promise<number> {
  const [first, ...others] = listGraphNodes([training.step])
    .filter(({ op }) => op.includes('MatMul'))
    .map(countMultiplyAdds);
  const steps = await runBatches({ flops: multiply(add(first!, ...others), 2) }, training);
  return steps.reduce((sum, { getValue }) => sum + getValue('flops'), 0);
}
