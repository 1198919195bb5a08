import { expect, it } from 'vitest';

import { computeCalibration } from './calibration.js';

const createDialog = (...rounds) => ({
  prediction: { rounds: rounds.map(([confidence]) => ({ confidence })) },
  rounds: rounds.map(([, correct], index) => ({ number: index + 1, correct })),
});

it('computes the expected calibration error and JGA by threshold', () => {
  const { error, byCoverage } = computeCalibration([
    createDialog([1, true], [0.25, false]),
    createDialog([0.9, true], [0.9, false], [undefined, true]),
  ]);
  // The top bin has a confidence sum of 2.8 and 2 correct rounds; the other bin has 0.25 and 0.
  expect(error).toBeCloseTo((0.8 + 0.25) / 4);
  expect(byCoverage).toEqual([
    { coverage: 0.25, confidence: 1, jga: 1 },
    { coverage: 0.75, confidence: 0.9, jga: 2 / 3 },
    { coverage: 1, confidence: 0.25, jga: 0.5 },
  ]);
});

it('returns undefined when predictions have no confidence', () => {
  expect(computeCalibration([createDialog([undefined, true])])).toBeUndefined();
});
