import { expect, it } from 'vitest';

import { computeTurnWeight, DECAYS } from './decay.js';

it.each([
  ['linear', [59 / 60, 57 / 60, 39 / 60, 1 / 60]],
  ['quadratic', [2611 / 2700, 2437 / 2700, 1141 / 2700, 1 / 2700]],
  ['inverse', [0.693147, 0.405465, 0.087011, 0.03279]],
  ['half-inverse', [0.346574, 0.202733, 0.043506, 0.016395]],
  ['half-inverse-plus-one', [1.346574, 1.202733, 1.043506, 1.016395]],
])('integrates the %s decay at turn distances 0, 1, 10 and 29', (decay, weights) => {
  expect([0, 1, 10, 29].map((n) => computeTurnWeight(decay, n))).toEqual(
    weights.map((weight) => expect.closeTo(weight, 5)),
  );
});

it.each(DECAYS)('clamps the turn distance to 29 under %s', (decay) => {
  expect(computeTurnWeight(decay, 500)).toBe(computeTurnWeight(decay, 29));
});
