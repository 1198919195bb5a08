import { expect, it } from 'vitest';

import { createRandom } from './random.js';

it('is determined by its key, and distinguishes the key’s components', () => {
  const drawFirstValue = (...key) => createRandom(...key).next();
  expect(drawFirstValue(1, 2, 'a')).toBe(drawFirstValue(1, 2, 'a'));
  expect(
    new Set([
      drawFirstValue(1, 23),
      drawFirstValue(12, 3),
      drawFirstValue(23, 1),
      drawFirstValue('1', 23),
    ]).size,
  ).toBe(4);
});

it('shuffles uniformly on the first draws of adjacent keys', () => {
  const counts = {};
  for (let id = 0; id < 3000; id++) {
    const order = createRandom(1, id).toShuffled(['a', 'b', 'c']).join('');
    counts[order] = (counts[order] ?? 0) + 1;
  }
  expect(Object.keys(counts)).toHaveLength(6);
  for (const count of Object.values(counts)) expect(Math.abs(count - 500)).toBeLessThan(80);
});
