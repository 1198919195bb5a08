import { createRandom } from '@slotflow/core';
import { expect, it } from 'vitest';

import { calibrateConfidence, fitCalibration } from './calibration.js';

it('recovers the true accuracy from overconfident predictions', () => {
  const random = createRandom(1);
  const expected = { slope: 0.4, intercept: -0.8 };
  const samples = Array.from({ length: 5000 }, () => {
    const confidence = 1 - 10 ** (-5 * random.next());
    return { confidence, isCorrect: random.chance(calibrateConfidence(confidence, expected)) };
  });
  const { slope, intercept } = fitCalibration(samples);
  expect(slope).toBeCloseTo(0.4, 1);
  expect(Math.abs(intercept + 0.8)).toBeLessThan(0.15);
});

it('maps a confidence of 1 to the accuracy of the predictions with that confidence', () => {
  const samples = Array.from({ length: 1000 }, (_, i) => ({ confidence: 1, isCorrect: i % 5 > 0 }));
  expect(calibrateConfidence(1, fitCalibration(samples))).toBeCloseTo(0.8, 1);
});
