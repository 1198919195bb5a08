import { expect, it } from 'vitest';

import { dialogSchema, dialogTable, dialogToJson, getRounds, stripGold } from './dialog.js';

const dialog = {
  id: 'd1',
  split: 'test',
  turns: [
    {
      speaker: 'user',
      text: 'Up east',
      state: [{ domain: 'inn', slot: 'area', values: ['east'] }],
      acts: [{ domain: 'inn', intent: 'inform', slot: 'area', value: 'east' }],
      spans: [{ domain: 'inn', slot: 'area', start: 3, end: 7 }],
    },
    { speaker: 'system', text: 'When?' },
    { speaker: 'user', text: '', state: [] },
    { speaker: 'user', text: 'Soon' },
  ],
};

it('round-trips through JSON', () => {
  expect(dialogSchema.parse(JSON.parse(dialogToJson(dialog)))).toEqual(dialog);
});

it('has one round per user utterance, including empty and consecutive utterances', () => {
  expect(getRounds(dialog).map(({ text }) => text)).toEqual(['Up east', '', 'Soon']);
});

it('keeps only speakers and text when gold labels are removed', () => {
  const unlabelled = stripGold({ ...dialog, goal: 'east' });
  expect(Object.keys(unlabelled)).toEqual(['id', 'split', 'turns']);
  expect(unlabelled.turns[0]).toStrictEqual({ speaker: 'user', text: 'Up east' });
});

it('decodes a slice of a batch', () => {
  const rows = ['a', 'b', 'c'].map((id, i) => ({ ...dialog, id, turns: dialog.turns.slice(i) }));
  expect(dialogTable.toRows(dialogTable.toBatch(rows).slice(1, 3))).toEqual(rows.slice(1));
});
