import { expect, it } from 'vitest';

import { runComparison } from './comparison.js';

function createSide(name, times, order = [], answer = 'same') {
  return async () => {
    order.push(name);
    const seconds = times.shift();
    return { seconds, cpuSeconds: seconds, megabytes: 10 * seconds, getAnswer: () => answer };
  };
}

it('alternates which side runs first, and reports the median of the paired ratios', async () => {
  const order = [];
  const sides = {
    ours: createSide('o', [1, 2, 4], order),
    peer: createSide('p', [9, 4, 12], order),
  };
  const { ratio, ours } = await runComparison(sides, 3);
  expect(order.join('')).toBe('oppoop');
  expect(ratio).toEqual({ median: 3, min: 2, max: 9 });
  expect(ours).toEqual({ seconds: 2, cpuSeconds: 2, megabytes: 40 });
});

it('throws if the two sides return different results', async () => {
  const sides = { ours: createSide('o', [1]), peer: createSide('p', [2], [], 'other') };
  await expect(runComparison(sides, 1)).rejects.toThrow(/other/);
});
