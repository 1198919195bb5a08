import { setImmediate } from 'node:timers/promises';

import { createSource, dialogTable, stripGold } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  collectRows,
  createDialogs,
  createSystemTurn,
  createUserTurn,
  fitTestOntology,
} from './dialogs.fixture.js';
import { labelDialogs } from './label-dialogs.js';
import { labelledTable } from './labelled-dialog.js';
import { substituteValues } from './substitute.js';

const ontology = await fitTestOntology({ 'inn.area': ['east', 'west'], 'inn.price': ['cheap'] });
const turns = [
  createUserTurn('A cheap room in the east', { 'inn.price': 'cheap', 'inn.area': 'east' }),
  createSystemTurn('Cheap, in the east?'),
  createUserTurn('Yes, cheaper still', { 'inn.price': 'cheap', 'inn.area': 'east' }),
  createSystemTurn('Only the west has one'),
  createUserTurn('Fine', { 'inn.price': 'cheap', 'inn.area': 'west' }),
  createUserTurn('Not the east, then', { 'inn.price': 'cheap', 'inn.area': 'west' }),
];

const labelTurns = (dialogs, options, epoch) =>
  collectRows(
    labelledTable,
    labelDialogs(dialogTable.batches(dialogs), { ontology, ...options }).open({ epoch }),
  );
const getMarks = (dialog) => dialog.turns.map(({ marks }) => marks.join());
const getTags = (dialog) => dialog.turns.map(({ mentions, marks }) => ({ mentions, marks }));

it('marks a round when either speaker first mentions a value', async () => {
  const marks = ['area,price', '', '', '', 'area', ''];
  expect((await labelTurns(createDialogs(turns, turns))).map(getMarks)).toEqual([marks, marks]);
});

it('marks every round with a mention when sampling is off', async () => {
  const [dialog] = await labelTurns(createDialogs(turns), { sampling: false });
  expect(getMarks(dialog)).toEqual(['area,price', '', 'area,price', '', 'area', 'area']);
});

it('reads neither gold labels nor later utterances, and passes the labels on', async () => {
  const [completeDialog] = await labelTurns(createDialogs(turns));
  const [opening] = await labelTurns(createDialogs(turns.slice(0, 3)).map(stripGold));
  expect(getTags(opening)).toEqual(getTags(completeDialog).slice(0, 3));
  expect(completeDialog.turns).toMatchObject(turns);
});

it('uses a custom tagger, or none', async () => {
  const mention = { start: 0, end: 1, type: 'mine', value: 'a' };
  const tagger = { tag: async (texts) => texts.map((text) => (text[0] === 'A' ? [mention] : [])) };
  const [customTagged] = await labelTurns(createDialogs(turns), { tagger });
  const [none] = await labelTurns(createDialogs(turns), { tagger: 'none' });
  expect(getTags(customTagged)[0]).toEqual({ mentions: [mention], marks: ['mine'] });
  expect(none.turns.flatMap(({ mentions }) => mentions)).toEqual([]);
});

it('drops a fraction of mentions by seed, epoch and id, and marks only the remainder', async () => {
  const dialogs = createDialogs(...Array(200).fill([createUserTurn('east')]));
  const labelWithMasking = (rows, seed, epoch) =>
    labelTurns(rows, { hide: { share: 0.25, seed } }, epoch);
  const first = await labelWithMasking(dialogs, 1, 0);
  const remaining = first.filter((dialog) => dialog.turns[0].mentions.length > 0);
  expect(remaining.length / 200).toBeCloseTo(0.75, 1);
  expect(first.filter((dialog) => dialog.turns[0].marks.length > 0)).toEqual(remaining);
  expect(await labelWithMasking(dialogs.slice(150), 1, 0)).toEqual(first.slice(150));
  expect(await labelWithMasking(dialogs, 1, 1)).not.toEqual(first);
  expect(await labelWithMasking(dialogs, 2, 0)).not.toEqual(first);
});

it.each([
  ['labelDialogs', labelDialogs],
  ['substituteValues', substituteValues],
])('%s reads one input batch per output batch', async (_, stage) => {
  let read = 0;
  const source = createSource(function* () {
    while (++read < 50) yield dialogTable.toBatch(createDialogs(turns));
  });
  const reader = stage(source, { ontology, chance: 1, seed: 1 })[Symbol.asyncIterator]();
  for (const asked of [1, 2]) {
    await reader.next();
    await setImmediate();
    expect(read).toBe(asked);
  }
});
