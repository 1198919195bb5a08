import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { createWindows } from './dialog-window.js';
import {
  collectLabelledRows,
  createDialog,
  ontology,
  packing,
  packTestDialogs,
} from './dialogs.fixture.js';
import { createSpanReader } from './occurrences.js';
import { FIRST_LISTED, getFirstSpanColumn, KEEP, NONE, optionsOf } from './targets.js';
import { createWordTokenizer } from './tokenizer.js';

/** Formats a slot's correct choices in each round. A span is `position+length`. */
async function listChoices(slotName, turns, sizes?) {
  const slot = ontology.slots.findIndex(({ slot }) => slot === slotName);
  const [{ fed, rounds }] = await packTestDialogs([createDialog(turns)], sizes);
  const found = Array.from({ length: rounds }, () => []);
  fed.choiceColumn.forEach((column, choice) => {
    const query = fed.choiceQuery[choice];
    if (query % 2 !== slot) return;
    const span = fed.spanChoice.indexOf(choice);
    if (span >= 0) expect(column).toBe(getFirstSpanColumn(packing) + fed.spanPosition[span]);
    found[query >> 1].push(
      span >= 0
        ? `${fed.spanPosition[span]}+${fed.spanLength[span]}`
        : ({ [KEEP]: 'keep', [NONE]: 'none' }[column] ??
            `${optionsOf({ ...packing, ...sizes })[slot][column - FIRST_LISTED]}`),
    );
  });
  return found.map((names) => names.sort().join(' '));
}

it('tracks a value as it is set, retained, changed and cleared', async () => {
  const turns = [
    ['hi', {}],
    ['east', { area: 'EAST' }],
    ['ok', { area: 'east' }],
    ['any', { area: 'dontcare' }],
    ['forget', {}],
  ];
  expect(await listChoices('area', turns)).toEqual([
    'keep none',
    '3+1 East',
    '3+1 East keep',
    'dontcare',
    'none',
  ]);
});

it('copies a new value from another slot of the previous state', async () => {
  const turns = [
    ['east', { area: 'East' }],
    ['named so', { area: 'west', name: 'east' }],
    ['and west', { area: 'west', name: 'west' }],
    ['ok', { area: 'west', name: 'west' }],
  ];
  expect(await listChoices('name', turns, { sources: [[], [0]] })).toEqual([
    'keep none',
    '0 1+1',
    '0 7+1',
    '7+1 keep',
  ]);
});

it('accepts an approximate match for an unmentioned new value when respelling is enabled', async () => {
  const name = 'amber owl';
  const turns = [['the amber-owl !', { name }]];
  expect(await listChoices('name', turns, { respelt: [false, true] })).toEqual(['2+3']);
  expect(await listChoices('name', turns)).toEqual(['']);
});

it('takes every occurrence in the prefix, in system text too, and none after it', async () => {
  const name = 'Tin Cup';
  const turns = ['tin cup?', ['TIN CUP', { name }], 'tin cup', ['ok', { name }]];
  expect(await listChoices('name', turns)).toEqual(['1+2 5+2', '1+2 5+2 8+2 keep']);
});

it('accepts any alternative, and keeps a value whose alternatives overlap', async () => {
  const turns = [
    ['quay', { area: ['quay', 'west', 'West'] }],
    ['ok', { area: ['dock', 'Quay'] }],
  ];
  expect(await listChoices('area', turns)).toEqual(['1+1 west', '1+1 keep']);
});

it('has no target for an unlabelled round, nor a keep just after one', async () => {
  const turns = [['hm', { area: 'west' }], ['hm'], ['hm', { area: 'west' }]];
  expect(await listChoices('area', turns)).toEqual(['west', '', 'west']);
  expect(await listChoices('name', turns)).toEqual(['keep none', '', 'none']);
  expect(await packTestDialogs([createDialog(turns)])).toMatchObject([
    { rounds: 3, targets: 4, unreachable: 0 },
  ]);
});

it.each([
  ['is not in the text', ['that one', { name: 'tin cup' }]],
  ['is spaced otherwise in the text', ['tin - cup', { name: 'tin-cup' }]],
  ['is longer than a span', ['a b c d', { name: 'a b c d' }], { spanTokens: 3 }],
  [
    'lies across a cut',
    ['a b c d e f g h i', { name: 'c f' }],
    { windowTokens: 16, utteranceTokens: 8 },
  ],
])('masks and counts a value that %s', async (_, turn, sizes) => {
  const [{ fed, targets, unreachable }] = await packTestDialogs([createDialog([turn])], sizes);
  expect({ targets, unreachable }).toEqual({ targets: 1, unreachable: 1 });
  expect([fed.targetCount, fed.choiceTarget, fed.choiceQuery]).toEqual([[1], [0, 0], [0, 0]]);
});

it('keeps a value whose text has left the window', async () => {
  const turns = ['tin cup', 'a b c d e f', 'a b c d e f'].map((text) => [
    text,
    { name: 'tin cup' },
  ]);
  const found = await listChoices('name', turns, { windowTokens: 16 });
  expect(found).toEqual(['1+2', '1+2 keep', 'keep']);
});

it('reaches a closed slot’s value through an inflected mention', async () => {
  expect(await listChoices('area', [['the Harbours', { area: 'harbour' }]])).toEqual(['2+1']);
});

it('copies a value verbatim, in any script', async () => {
  const values = [
    '北京饭店',
    'เชียงใหม่',
    '서울역',
    'فندق النور',
    'नई दिल्ली',
    '🍕 Hut',
    "Zoë's",
    'İz',
    'ΟΔΟΣ',
  ];
  const around = fc.constantFrom('', ' ', '👍', '去', '(', 'ok, ', '\n');
  const form = fc.constantFrom('NFC', 'NFD');
  const read = createSpanReader(ontology.slots[1]);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...values), around, form, async (name, edge, form) => {
      const written = name.normalize(form);
      const turns = [[`${edge}${written}${[...edge].reverse().join('')}`, { name }]];
      const [first, length] = (await listChoices('name', turns))[0].split('+').map(Number);
      const [row] = await collectLabelledRows([createDialog(turns)]);
      const [{ utterances }] = createWindows(row, createWordTokenizer([]), { windowTokens: 64 });
      expect(read(utterances[0], first, first + length - 1)).toBe(written);
    }),
    { seed: 1, numRuns: 120 },
  );
});
