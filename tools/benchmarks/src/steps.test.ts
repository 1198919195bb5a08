import * as t from '@slotflow/tensor';
import { expect, it } from 'vitest';

import { countMatmulFlops } from './steps.js';

const ADAM = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0, clipNorm: 1 };

it('counts the forward and backward matmul FLOPs at the size of each batch, and none for a frozen weight', async () => {
  const hidden = t.matMul(
    t.input('x', 'float32', [t.ANY, 3]),
    t.weight('a', [3, 5], t.uniformInitializer(1)),
  );
  const loss = t.sum(t.matMul(hidden, t.weight('b', [5, 7], t.uniformInitializer(1))));
  const batches = [2, 9].map((rows) => ({
    x: { shape: [rows, 3], data: new Float32Array(rows * 3) },
  }));
  const countFlops = (tuning?) =>
    countMatmulFlops({
      step: t.adamWStep(loss, ADAM, tuning),
      weights: {},
      batches,
      learningRate: 0,
    });
  expect(await countFlops()).toBe(2 * 11 * (2 * 3 * 5 + 3 * 5 * 7));
  expect(await countFlops((name) => ({ rate: name === 'a' ? 0 : 1 }))).toBe(
    2 * 11 * (3 * 5 + 2 * 5 * 7),
  );
});
