import { dialogTable } from '@slotflow/core';
import { labelDialogs, labelledTable } from '@slotflow/label';

import { packDialogs } from './pack-dialogs.js';
import { feedsOf, packedTable } from './packed-batch.js';

export const ontology = {
  types: ['area', 'name'],
  slots: [
    {
      domain: 'inn',
      slot: 'area',
      variants: [['harbours', 'harbour']],
      type: 'area',
      open: false,
      values: [
        ['East', 5],
        ['west', 2],
        ['dontcare', 1],
        ['harbour', 1],
      ],
    },
    { domain: 'inn', slot: 'name', type: 'name', open: true, values: [['amber owl', 1]] },
  ],
  words: [],
};

export const packing = {
  vocabulary: ['the', 'east', 'west'],
  listed: [['East', 'west', 'dontcare'], []],
  spanTokens: 12,
  batchTokens: 200,
  windowTokens: 64,
};

/** A string is a system utterance; `[text]` is an unlabelled round, and `[text, slots]` a labelled one. */
export function createDialog(turns, id = 'd', split = 'train') {
  const createEntry = ([slot, value]) => ({ domain: 'inn', slot, values: [value].flat() });
  const createUtterance = (turn) =>
    typeof turn === 'string'
      ? { speaker: 'system', text: turn }
      : {
          speaker: 'user',
          text: turn[0],
          state: turn[1] && Object.entries(turn[1]).map(createEntry),
        };
  return { id, split, turns: turns.map(createUtterance) };
}

export const labelTestDialogs = (dialogs) =>
  labelDialogs(dialogTable.batches(dialogs), { ontology });

export const collectLabelledRows = (dialogs) =>
  Array.fromAsync(labelledTable.rows(labelTestDialogs(dialogs)));

/** Returns the packed batches of `dialogs`, each with its tensors as plain arrays in `fed`. */
export async function packTestDialogs(dialogs, { training, epoch, ...sizes } = {}) {
  const options = { ontology, packing: { ...packing, ...sizes }, training };
  const rows = packedTable.rows(packDialogs(labelTestDialogs(dialogs), options));
  return (await Array.fromAsync(rows.open({ epoch }))).map(({ tensors, ...counts }) => {
    const named = Object.entries(feedsOf(tensors)).map(([name, { data }]) => [name, [...data]]);
    return { ...counts, fed: Object.fromEntries(named) };
  });
}
