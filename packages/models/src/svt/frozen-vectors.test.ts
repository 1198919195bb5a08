import { expect, it } from 'vitest';

import { whitenVectors } from './frozen-vectors.js';

it('separates rows that differ only in a low-variance direction', () => {
  const data = Float32Array.of(10, 1, 10, -1, -10, 1, -10, -1).map((x) => x + 50);
  const whitened = whitenVectors({ shape: [4, 2], data }).data;
  const getDistance = (a, b) =>
    Math.hypot(...[0, 1].map((i) => whitened[2 * a + i] - whitened[2 * b + i]));
  expect(getDistance(0, 1) / getDistance(0, 2)).toBeGreaterThan(0.7);
  expect(Math.hypot(whitened[0], whitened[1])).toBeCloseTo(Math.SQRT2);
});

it('returns zeros for a single row, which has no variance', () => {
  expect([...whitenVectors({ shape: [1, 2], data: Float32Array.of(3, 4) }).data]).toEqual([0, 0]);
});
