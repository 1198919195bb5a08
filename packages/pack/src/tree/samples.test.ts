import { dialogSchema } from '@slotflow/core';
import { labelledTable } from '@slotflow/label';
import { expect, it } from 'vitest';

import { packedTable } from '../packed-batch.js';
import { createBytePairTokenizer } from './byte-pairs.js';
import { estimateCosts } from './cost.js';
import { Grammar } from './grammar.js';
import { normalizeDialog } from './normalization.js';
import { packTrees } from './pack-trees.js';
import { createRestorer } from './restoring.js';
import { createSamples } from './samples.js';
import { treeSettingsSchema } from './settings.js';
import { fitTreePacking } from './tree-packing.js';

const createDialog = (turns) => dialogSchema.parse({ id: 'a', split: 'train', turns });
const labelTestDialogs = (dialog) =>
  labelledTable.batches([
    { ...dialog, turns: dialog.turns.map((turn) => ({ ...turn, mentions: [], marks: [] })) },
  ]);
const createAct = (domain, intent, slot = '', value = '') => ({ domain, intent, slot, value });

const booking = createDialog([
  {
    speaker: 'user',
    text: 'A boat at Noon',
    state: { Boat: { start_time: ['Noon', '12'] } },
    acts: [createAct('Boat', 'INFORM')],
    spans: [{ domain: 'Boat', slot: 'start_time', start: 10, end: 14 }],
  },
  { speaker: 'system', text: 'What size?', acts: [createAct('Boat', 'REQUEST', 'size', '?')] },
  { speaker: 'user', text: 'Any', state: { Boat: { start_time: 'Noon', size: 'dontcare' } } },
]);

async function preparePacking(dialog, settings = {}, positions = 1024) {
  const options = { settings: treeSettingsSchema.parse(settings), positions, bytePairs: 200 };
  const packing = await fitTreePacking(labelTestDialogs(dialog), options);
  const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
  return { packing, samples: createSamples(dialog, grammar, packing) };
}

it('normalizes states and acts as in the paper, with an optional closing reply', () => {
  const spelt = normalizeDialog(booking, treeSettingsSchema.parse({ closing: true }));
  expect(spelt.map(({ paths }) => paths)).toEqual([
    {
      state: [['boat', 'start time', 'noon']],
      userActs: [['boat', 'inform', 'start time', 'noon']],
    },
    { systemActs: [['boat', 'request', 'size', '@ none']] },
    {
      state: [
        ['boat', 'start time', 'noon'],
        ['boat', 'size', '@ not care'],
      ],
    },
    { systemActs: [['boat', 'good bye', '@ none', '@ none']] },
  ]);
});

it('puts a MultiWOZ booking under the latest domain, or on request the last by name', () => {
  const dialog = createDialog([
    { speaker: 'system', text: '', acts: [createAct('booking', 'book', 'ref', 'X')] },
    { speaker: 'user', text: 'Two at 2 pm', state: { train: { bookpeople: 'two' } } },
    { speaker: 'user', text: '', state: { hotel: { area: 'centre' }, train: { day: 'friday' } } },
    {
      speaker: 'system',
      text: '',
      acts: [
        createAct('booking', 'book', 'day', 'Friday'),
        createAct('train', 'inform', 'odd', 'x'),
        createAct('general', 'bye'),
      ],
    },
  ]);
  const formatTokens = (booking) =>
    normalizeDialog(dialog, treeSettingsSchema.parse({ spelling: 'multiwoz', booking }));
  const [early, first, , last] = formatTokens('latest');
  expect(early.paths.systemActs).toEqual([]);
  expect(first).toMatchObject({
    text: '2 at 14:00',
    paths: { state: [['train', 'book people', '2']] },
  });
  expect(last.paths.systemActs).toEqual([
    ['hotel', 'book', 'book day', 'friday'],
    ['@ general', 'bye', '@ none', '@ none'],
  ]);
  expect(formatTokens('alphabetical')[3].paths.systemActs[0][0]).toBe('train');
});

it('restores the corpus’s original names and spellings, and drops names that are not in train', async () => {
  const { packing } = await preparePacking(booking);
  const slots = ['size', 'start_time'].map((slot) => ({
    domain: 'Boat',
    slot,
    values: [['Noon', 1]],
  }));
  const restorer = createRestorer({ slots }, packing.actNames, packing.settings);
  const paths = [
    ['boat', 'start time', 'six'],
    ['boat', 'start time', 'noon'],
    ['boat', 'size', '@ not care'],
    ['boat', 'mast', 'x'],
  ];
  expect(restorer.restoreState(paths)).toEqual([
    { domain: 'Boat', slot: 'size', values: ['dontcare'] },
    { domain: 'Boat', slot: 'start_time', values: ['Noon'] },
  ]);
  expect(restorer.restoreActs([['boat', 'request', 'size', '@ none']])).toEqual([
    createAct('Boat', 'REQUEST', 'size'),
  ]);
  expect(() =>
    createRestorer({ slots: [...slots, { ...slots[0], slot: 'Size' }] }, [], packing.settings),
  ).toThrow('read alike');
});

it('limits each tree’s attention to the dialog prefix that ends at its utterance', async () => {
  const { samples } = await preparePacking(booking);
  const ends = [...new Set(samples[0].prefixEnds)];
  expect(
    samples[0].queries.map(({ task, round, prefixEnd }) => [task, round, ends.indexOf(prefixEnd)]),
  ).toEqual([
    ['userActs', 0, 0],
    ['state', 0, 0],
    ['systemActs', 0, 1],
    ['userActs', 1, 2],
    ['state', 1, 2],
  ]);
});

it('encodes each round alone under SCE, with full attention and no system acts', async () => {
  const { samples, packing } = await preparePacking(booking, { context: 'sce' });
  expect(packing.settings.tasks).toEqual(['userActs', 'state']);
  expect(samples).toHaveLength(2);
  for (const { tokens, prefixEnds } of samples)
    expect(new Set(prefixEnds)).toEqual(new Set([tokens.length]));
});

it('trains on the state alone where there are no acts', async () => {
  const { packing } = await preparePacking(
    createDialog([{ speaker: 'user', text: 'hi', state: {} }]),
  );
  expect(packing.settings.tasks).toEqual(['state']);
});

it.each(['pce', 'sce'])('predicts every round of a long dialog once, under %s', async (context) => {
  const turns = Array.from({ length: 120 }, (_, i) => ({
    speaker: i % 3 ? 'user' : 'system',
    text: 'row '.repeat(i === 50 ? 500 : i % 7),
    state: i % 3 ? { boat: { size: 'big' } } : undefined,
  }));
  const { samples, packing } = await preparePacking(createDialog(turns), { context }, 64);
  expect(samples.flatMap(({ queries }) => queries.map(({ round }) => round))).toEqual([
    ...Array(80).keys(),
  ]);
  expect(Math.max(...samples.map(({ tokens }) => tokens.length))).toBeLessThanOrEqual(64);
  const packs = await Array.fromAsync(
    packedTable.rows(packTrees(labelTestDialogs(createDialog(turns)), { packing })),
  );
  const sumCosts = (name) => packs.reduce((sum, pack) => sum + pack[name], 0);
  expect([sumCosts('rounds'), sumCosts('cutUtterances')]).toEqual([80, 1]);
});

it('counts the cost of a worked example', async () => {
  const round = { speaker: 'user', text: 'big', state: { boat: { size: 'big' } } };
  const dialog = createDialog([round, round]);
  const costs = await estimateCosts([dialog], (await preparePacking(dialog)).packing);
  // Every word is one token. An utterance is 3 after BOS; a round's sequences are 6, 8 and 10,
  // or 12 as one, or 15 nodes as a prefix tree.
  expect(costs.map((cost) => Object.values(cost))).toEqual([
    ['EDC', 49, 400, 7 * 48, 7, 48],
    ['Sequential', 49, 288, 7 * 24, 7, 24],
    ['SCE', 16 + 49, 400, 11 * 24, 11, 48],
    ['Traditional', 16 + 49, 288, 11 * 12, 11, 24],
    ['EDC, lean', 49, 450, 7 * 30, 7, 30],
  ]);
});
