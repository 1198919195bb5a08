import { expect, it } from 'vitest';

import { getLearningRate } from './schedule.js';
import { resolveSettings } from './settings.js';

it('resolves more epochs and substitution for a smaller corpus, and at least one epoch', () => {
  const [tiny, small, large, huge] = [1, 2e3, 6e4, 1e8].map((rounds) =>
    resolveSettings({}, rounds),
  );
  expect(small.epochs).toBeGreaterThan(large.epochs);
  expect(small.substitution).toBeGreaterThan(large.substitution);
  for (const resolved of [tiny, huge]) expect(resolveSettings(resolved, 100)).toEqual(resolved);
});

it('resolves fewer epochs for `few` than for `auto`, and more for a smaller corpus', () => {
  const getEpochCount = (epochs) =>
    [2e3, 55e3].map((size) => resolveSettings({ epochs }, size).epochs);
  expect([getEpochCount('auto'), getEpochCount('few')]).toEqual([
    [50, 8],
    [12, 5],
  ]);
});

it('resolves a higher substitution probability for `often` than for `auto`, especially for a small corpus', () => {
  const getProbabilities = (substitution) =>
    [2e3, 55e3].map((size) => resolveSettings({ substitution }, size).substitution.toFixed(2));
  expect([getProbabilities('auto'), getProbabilities('often')]).toEqual([
    ['0.50', '0.17'],
    ['0.85', '0.18'],
  ]);
});

it('preserves explicit values, including zero, and rejects an unknown key', () => {
  const overrides = { epochs: 3, substitution: 0, warmup: 0 };
  expect(resolveSettings(overrides, 100)).toMatchObject(overrides);
  expect(() => resolveSettings({ epoch: 3 }, 100)).toThrow('epoch');
});

it('increases the learning rate linearly during warm-up, then decays it linearly to 0', () => {
  const getRates = (warmup, ...progressValues) =>
    progressValues.map((progress) => getLearningRate(progress, { learningRate: 8, warmup }));
  expect(getRates(0.25, 0, 0.125, 0.25, 0.625, 1)).toEqual([0, 4, 8, 4, 0]);
  expect([...getRates(0, 0, 0.5), ...getRates(1, 0.5)]).toEqual([8, 4, 4]);
});
