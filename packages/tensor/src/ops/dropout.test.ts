import { afterAll, expect, it } from 'vitest';

import { stepFeeds } from '../adamw.js';
import { toFloatTensor } from '../numbers.fixture.js';
import { compile } from '../session.js';
import { ANY, input } from '../tensor.js';
import { createDropout } from './dropout.js';

const RATE = 0.2;
const SIZE = 4000;

const x = input('x', 'float32', [ANY]);
const dropout = createDropout(RATE);
const program = { first: dropout(x), second: dropout(x) };
const session = await compile([program]);
afterAll(() => session.close());

const sampleMasks = (seed, step) =>
  session.run(program, {
    x: toFloatTensor([SIZE], Array(SIZE).fill(1)),
    ...stepFeeds({ seed, step, learningRate: 0 }),
  });

it('zeroes a `rate` fraction and scales the rest, and is the identity at rate 0', () => {
  const { first } = sampleMasks(1, 1);
  expect(new Set(first.data)).toEqual(new Set([0, 1 / (1 - RATE)]));
  expect(first.data.filter((value) => value === 0).length / SIZE).toBeCloseTo(RATE, 1);
  expect(createDropout(0)(x)).toBe(x);
});

it('samples the same mask for the same seed and step', () => {
  const before = sampleMasks(1, 5);
  sampleMasks(1, 6);
  expect(sampleMasks(1, 5)).toEqual(before);
});

it('samples an independent mask for each seed, step and call site', () => {
  const runs = [
    sampleMasks(1, 1),
    sampleMasks(1, 2),
    sampleMasks(2, 1),
    sampleMasks(2, 2),
    sampleMasks(2 ** 31 - 1, 1),
  ];
  const masks = runs.flatMap(({ first, second }) => [first.data, second.data]);
  masks.forEach((a, index) => {
    for (const b of masks.slice(index + 1)) {
      const bothDropped = a.filter((value, i) => value === 0 && b[i] === 0).length / SIZE;
      expect(Math.abs(bothDropped - RATE ** 2)).toBeLessThan(0.02);
    }
  });
});
