import { createRandom } from '@slotflow/core';
import { expect } from 'vitest';

import { getElementCount } from './tensor.js';

export const ADAM = { beta1: 0.8, beta2: 0.95, epsilon: 1e-9, weightDecay: 0.1, clipNorm: 1 };

export const toFloatTensor = (shape, values) => ({ shape, data: Float32Array.from(values) });

/**
 * Returns random values of magnitude at least 0.4, because relu and division are not differentiable
 * at 0.
 */
export function createNoise(shape, ...key) {
  const random = createRandom(...key);
  const sampleValue = () => (0.4 + random.next()) * (random.chance(0.5) ? 1 : -1);
  return toFloatTensor(shape, Array.from({ length: getElementCount(shape) }, sampleValue));
}

export function expectClose(actual, expected, tolerance = 1e-4) {
  expect(actual.shape).toEqual(expected.shape);
  const errors = actual.data.map((x, i) => Math.abs(x - expected.data[i]) / (1 + Math.abs(x)));
  expect(Math.max(0, ...errors)).toBeLessThan(tolerance);
}
