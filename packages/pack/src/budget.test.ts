import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { groupByBudget } from './budget.js';

const budgets = [
  { limit: 40, getSize: ({ tokens }) => tokens },
  { limit: 12, getSize: ({ rounds }) => rounds },
];

it('assigns each item once, within every budget except in single-item groups', () => {
  const item = fc.record({ tokens: fc.integer({ min: 1, max: 50 }), rounds: fc.nat(8) });
  fc.assert(
    fc.property(fc.array(item, { maxLength: 40, size: 'max' }), (items) => {
      const groups = groupByBudget(items, budgets);
      const indices = groups.flat().map((groupedItem) => items.indexOf(groupedItem));
      expect(indices.sort((a, b) => a - b)).toEqual([...items.keys()]);
      for (const group of groups.filter(({ length }) => length > 1)) {
        for (const { limit, getSize } of budgets) {
          expect(group.length * Math.max(...group.map(getSize))).toBeLessThanOrEqual(limit);
        }
      }
    }),
    { seed: 1 },
  );
});

it('fills a group with items of similar size before starting another', () => {
  const items = [20, 10, 99, 10, 20, 9, 10].map((tokens) => ({ tokens, rounds: 1 }));
  const groups = groupByBudget(items, budgets).map((group) => group.map(({ tokens }) => tokens));
  expect(groups).toEqual([[9, 10, 10, 10], [20, 20], [99]]);
});
