import { expect, it } from 'vitest';

import { computePartialRatio, computeTokenSortRatio } from './similarity.js';

// The expected scores were printed by fuzzywuzzy 0.18.0.
it.each([
  ['mill', 'the old mill', 100],
  ['old mill', 'old hill', 88],
  ['harbour view guest house', 'harbor view guest house inn', 96],
  ['hill', 'the hill old mill', 75],
  ['', 'x', 0],
  ['港の宿', '港の宿屋', 100],
])('computes the partial ratio of %j and %j as %d', (a, b, ratio) => {
  expect(computePartialRatio(a, b)).toBe(ratio);
});

it.each([
  ['Kiel, Port of', 'port of kiel', 100],
  ['café', 'caf', 100],
  ['tide', 'diet', 25],
  ['diet', 'tide', 50],
  ['abcdefgh', 'a1234567', 12],
  ['next Friday', 'the 3rd of May', 48],
  ['?', 'x', 0],
])('computes the token sort ratio of %j and %j as %d', (a, b, ratio) => {
  expect(computeTokenSortRatio(a, b)).toBe(ratio);
});
