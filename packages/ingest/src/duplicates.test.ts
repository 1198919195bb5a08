import { expect, it } from 'vitest';

import { findDuplicateIds, fingerprintDialog, selectDevDialogs } from './duplicates.js';

const createDialog = (id, ...texts) => ({
  id,
  turns: texts.map((text) => ({ speaker: 'user', text, state: [] })),
});
const createDialogs = (count, getText) =>
  Array.from({ length: count }, (_, i) => createDialog(`d${i}`, getText(i)));

it.each([
  [['Café at 5?'], [' CAFE\u0301  at ５'], true],
  [["Bruno's"], ['Bruno’s'], true],
  [['at 5'], ['at 6'], false],
  [['👍'], ['👎'], false],
  [['a', 'b'], ['a b'], false],
])('compares the fingerprints of %j and %j: %s', (first, second, expected) => {
  const [a, b] = [first, second].map((texts) => fingerprintDialog(createDialog('d', ...texts)));
  expect(a === b).toBe(expected);
});

it('finds the dialogs whose text is in an earlier split, and not those repeated within one', async () => {
  const texts = { train: ['a', 'a'], dev: ['a', 'b'], test: ['c', 'b', 'c', 'A.'] };
  const ids = await findDuplicateIds((split) =>
    createDialogs(texts[split].length, (i) => texts[split][i]),
  );
  expect(ids).toEqual({ train: new Set(), dev: new Set(['d0']), test: new Set(['d1', 'd3']) });
});

it('selects a tenth as dev, each dialog with its duplicates', async () => {
  const train = createDialogs(200, (i) => `text ${i % 50}`);
  train.push(
    ...createDialogs(50, (i) => `text ${i}`).map(({ id, turns }) => ({
      id: `unlabelled-${id}`,
      turns: turns.map(({ state, ...turn }) => turn),
    })),
  );
  const { ids, labelledCount } = await selectDevDialogs(train);
  expect([labelledCount, ids.size]).toEqual([20, 25]);
  const devTexts = new Set(train.filter(({ id }) => ids.has(id)).map(fingerprintDialog));
  expect(devTexts.size).toBe(5);
});

it('leaves a group of duplicates that exceeds a tenth in train', async () => {
  const { ids } = await selectDevDialogs(createDialogs(100, (i) => `text ${Math.max(i, 94)}`));
  expect([...ids].sort()).toEqual(['d95', 'd96', 'd97', 'd98', 'd99']);
});

it('selects the smallest group if each exceeds a tenth', async () => {
  const { ids } = await selectDevDialogs(createDialogs(10, (i) => (i < 3 ? 'a' : 'b')));
  expect([...ids]).toEqual(['d0', 'd1', 'd2']);
});
