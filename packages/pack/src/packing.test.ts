import { expect, it } from 'vitest';

import { createDialog, labelTestDialogs, ontology } from './dialogs.fixture.js';
import { fitPacking, packingSchema } from './packing.js';

const train = [createDialog([['The owl, the owl'], 'east']), createDialog([['the EAST']])];
const fitTestPacking = (dialogs, settings) =>
  fitPacking(labelTestDialogs(dialogs), ontology, settings);

it('keeps words and values with the minimum dialog count, and dontcare', async () => {
  const { vocabulary, listed } = await fitTestPacking(train, {
    minWordDialogs: 2,
    minValueDialogs: 2,
  });
  expect(vocabulary.toSorted()).toEqual(['east', 'the']);
  expect(listed).toEqual([['East', 'west', 'dontcare'], []]);
});

it.each(['dev', 'test'])('learns no word or size from %s', async (split) => {
  const other = ['x', 'y'].map((id) => createDialog([['zebra owl '.repeat(30)]], id, split));
  expect(await fitTestPacking([...other, ...train])).toEqual(await fitTestPacking(train));
});

it('sets spanTokens to fit the longest train value', async () => {
  const slots = [{ ...ontology.slots[1], values: [['name '.repeat(20), 1]] }];
  const { spanTokens } = await fitPacking(labelTestDialogs(train), { ...ontology, slots });
  expect(spanTokens).toBeGreaterThanOrEqual(20);
});

it('uses the configured sizes, and returns valid defaults for no dialogs', async () => {
  const sizes = { batchTokens: 77, windowTokens: 33 };
  expect(await fitTestPacking(train, sizes)).toMatchObject(sizes);
  expect(packingSchema.safeParse(await fitTestPacking([])).error).toBeUndefined();
});
