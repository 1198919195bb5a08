import { expect, it } from 'vitest';

import { AVERAGE_UPDATES, RunWeights } from './weights.js';

it.each([20, 40, 200])('averages over the same fraction of a run of %i steps', (steps) => {
  // The weight equals the run's progress, so its moving average lags by the horizon.
  let progress = 0;
  const session = {
    variables: [{ name: 'w', role: 'weight', trainable: true }],
    read: () => ({ w: { shape: [1], data: Float32Array.of(progress) } }),
  };
  const weights = new RunWeights(session, undefined);
  for (let step = 1; step <= steps; step++) {
    progress = step / steps;
    weights.updateAverage(progress, 0.15, AVERAGE_UPDATES / steps);
  }
  expect(1 - weights.getFinalWeights().w.data[0]).toBeCloseTo(0.15 - 1 / steps, 2);
});
