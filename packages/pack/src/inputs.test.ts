import { stripGold } from '@slotflow/core';
import { expect, it } from 'vitest';

import { createWindows } from './dialog-window.js';
import {
  collectLabelledRows,
  createDialog,
  ontology,
  packing,
  packTestDialogs,
} from './dialogs.fixture.js';
import { packInputs } from './inputs.js';
import { createWordTokenizer, MARKERS, UNKNOWN } from './tokenizer.js';

const visit = createDialog([
  ['the east', { area: 'east' }],
  'Amber Owl?',
  ['', { name: 'amber owl' }],
]);
const [{ fed }] = await packTestDialogs([
  visit,
  createDialog([['west', { area: 'west' }]], 'short'),
]);

it('concatenates windows, with a marker before each utterance', () => {
  const [the, east, west] = createWordTokenizer(packing.vocabulary)
    .encode('the east west')
    .map(({ id }) => id);
  const { user, system } = MARKERS;
  expect(fed.token).toEqual([user, west, user, the, east, system, UNKNOWN, UNKNOWN, UNKNOWN, user]);
  expect(fed.window).toEqual([0, 0, 1, 1, 1, 1, 1, 1, 1, 1]);
  expect(fed.speaker).toEqual([0, 0, 0, 0, 0, 1, 1, 1, 1, 0]);
  expect(fed.roundToken).toEqual([0, 2, 9]);
});

it('limits a token’s attention to the end of its utterance, so system tokens cannot attend to the reply', () => {
  expect(fed.prefixEnd).toEqual([2, 2, 3, 3, 3, 7, 7, 7, 7, 8]);
});

it('takes a token’s neighbours only from the same utterance', () => {
  const indices = fed.token.map((_, index) => `${fed.window[index]} ${fed.utterance[index]}`);
  expect(fed.before.map((index) => indices[index])).toEqual(indices);
  expect(fed.after.map((index) => fed.before[index])).toEqual([...indices.keys()]);
  expect([fed.before[7], fed.after[7]]).toEqual([6, 8]);
});

it('types each mention’s tokens, and assigns system text the marks of the next round', () => {
  expect(fed.mention).toEqual([0, 1, 0, 0, 1, 0, 3, 4, 0, 0]);
  expect(fed.turn).toEqual([0, 0, 1, 1, 1, 2, 2, 2, 2, 2]);
  expect(fed.marks).toEqual([1, 0, 1, 0, 0, 1]);
});

it('is the same with and without gold labels', async () => {
  const [gold, bare] = (await collectLabelledRows([visit, stripGold(visit)])).map((row) =>
    packInputs(createWindows(row, createWordTokenizer(packing.vocabulary), packing), ontology),
  );
  expect(gold).toEqual(bare);
});
