import { expect, it } from 'vitest';

import { createFerryState, createGold, createPredictions } from './dialogs.fixture.js';
import { compare } from './index.js';

const [correctState, incorrectState] = [
  createFerryState({ to: 'Oslo' }),
  createFerryState({ to: 'Kiel' }),
];

/** Creates one dialog per pattern, in which `1` is a correct round. */
const createDialogs = (patterns) =>
  Object.fromEntries(
    patterns.map((p, i) => [
      `d${i}`,
      [...p].map((c) => (c === '1' ? correctState : incorrectState)),
    ]),
  );

const comparePatterns = (a, b) =>
  compare(
    createGold(createDialogs(a.map((pattern) => pattern.replaceAll('0', '1')))),
    createPredictions(createDialogs(a)),
    createPredictions(createDialogs(b)),
  );

it('finds no difference between a system and itself', async () => {
  const comparison = await comparePatterns(['10', '01'], ['10', '01']);
  expect(comparison).toMatchObject({
    difference: 0,
    pValue: 1,
    changedDialogs: [],
  });
  // With only two dialogs, the interval is wide although the predictions are identical.
  expect(comparison.interval).toEqual([expect.closeTo(-0.84, 1), expect.closeTo(0.84, 1)]);
});

it('lists the changed dialogs from the largest gain to the largest loss', async () => {
  const comparison = await comparePatterns(['11', '10', '11', '00'], ['10', '01', '11', '11']);
  expect(comparison.difference).toBe(1 / 8);
  expect(comparison.changedDialogs).toMatchObject([
    { id: 'd3', fixed: [1, 2], broken: [] },
    { id: 'd1', fixed: [2], broken: [1] },
    { id: 'd0', fixed: [], broken: [2] },
  ]);
});

it('computes the exact p-value for few dialogs, regardless of their round count', async () => {
  const { pValue } = await comparePatterns(
    Array(5).fill('0'.repeat(20)),
    Array(5).fill('1'.repeat(20)),
  );
  expect(pValue).toBe(2 / 32);
});

it('agrees with the sign test on many one-round dialogs, in both argument orders', async () => {
  const a = [...'0'.repeat(60), ...'1'.repeat(40)];
  const b = [...'1'.repeat(60), ...'0'.repeat(40)];
  const [forward, backward] = [await comparePatterns(a, b), await comparePatterns(b, a)];
  expect(forward.pValue).toBeCloseTo(0.0569, 2);
  expect(backward.pValue).toBeCloseTo(0.0569, 2);
  expect(backward.difference).toBe(-forward.difference);
});

it('pairs dialogs, detecting a small consistent gain despite high variance', async () => {
  const a = Array.from({ length: 40 }, (_, i) => (i % 2 ? '0000000000' : '1111111110'));
  const comparison = await comparePatterns(
    a,
    a.map((pattern) => `${pattern.slice(0, 9)}1`),
  );
  expect(comparison.b.interval[0]).toBeLessThan(comparison.a.interval[1]);
  expect(comparison.interval).toEqual([expect.closeTo(0, 1.5), expect.closeTo(0.18, 1.5)]);
  expect(comparison.pValue).toBeLessThan(0.001);
});
