import { dialogTable } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { expect, it } from 'vitest';

import { createDialog } from './dialogs.fixture.js';
import { fitPacking } from './packing.js';

/** Returns the result of `fitPacking` on these dialogs, by slot name. */
async function fitSlotStatistics(turnLists, settings?) {
  const dialogs = dialogTable.batches(turnLists.map((turns, id) => createDialog(turns, `d${id}`)));
  const ontology = await fitOntology(dialogs);
  const packing = await fitPacking(labelDialogs(dialogs, { ontology }), ontology, settings);
  const names = ontology.slots.map(({ slot }) => slot);
  const getSlotName = (values) => values && Object.fromEntries(names.map((n, i) => [n, values[i]]));
  return {
    sources: getSlotName(
      packing.sources?.map((sourceIndices) => sourceIndices.map((slot) => names[slot])),
    ),
    respelt: getSlotName(packing.respelt),
    typos: getSlotName(packing.typos),
  };
}

const createDepartureDialog = (text, day) => [
  [`arriving ${day}`, { arrive: day }],
  [text, { arrive: day, leave: day }],
];
const repeatDialog = (count, turns) => Array(count).fill(turns);
const createDialogWithLabel = (text, town) => [[text, { town }]];

it('infers a source slot from three unmentioned copies of its value', async () => {
  const { sources } = await fitSlotStatistics(
    repeatDialog(3, createDepartureDialog('leaving the same day', 'monday')),
  );
  expect(sources).toEqual({ arrive: [], leave: ['arrive'] });
});

it.each([
  ['twice', repeatDialog(2, createDepartureDialog('leaving the same day', 'monday'))],
  [
    'where the round says the value',
    repeatDialog(5, createDepartureDialog('leaving MONDAY', 'monday')),
  ],
  ['for an answer', repeatDialog(5, createDepartureDialog('the same', 'dontcare'))],
])('learns no sharing from values that are equal %s', async (_, dialogs) => {
  expect((await fitSlotStatistics(dialogs)).sources).toEqual({ arrive: [], leave: [] });
});

it('corrects typos only where labels correct five distinct ones, and more than they keep', async () => {
  const plain = repeatDialog(2, createDialogWithLabel('to stevenage', 'stevenage'));
  const typos = ['stevnage', 'steveenage', 'stveenage', 'stevenagge', 'stevenge'];
  const corrected = typos.map((typo) => createDialogWithLabel(`to ${typo}`, 'stevenage'));
  const uncorrected = ['sttevenage', 'stevvenage', 'stevennage', 'stevenaage', 'stevenae'];
  const inferRespelling = async (...more) =>
    (await fitSlotStatistics([...plain, ...more])).typos.town;
  expect(await inferRespelling(...repeatDialog(5, corrected[0]))).toBe(false);
  expect(await inferRespelling(...corrected)).toBe(true);
  expect(
    await inferRespelling(
      ...corrected,
      ...uncorrected.map((value) => createDialogWithLabel(value, value)),
    ),
  ).toBe(false);
});

it('corrects punctuation where a label does', async () => {
  const plain = repeatDialog(2, createDialogWithLabel('to kings lynn', 'kings lynn'));
  expect((await fitSlotStatistics(plain)).respelt.town).toBe(false);
  expect(
    (await fitSlotStatistics([...plain, createDialogWithLabel("to king's lynn", 'kings lynn')]))
      .respelt.town,
  ).toBe(true);
});

it('infers neither when both settings are false', async () => {
  const dialogs = [
    ...repeatDialog(3, createDepartureDialog('same day', 'monday')),
    createDialogWithLabel("to king's lynn", 'kings lynn'),
  ];
  expect(await fitSlotStatistics(dialogs, { shareValues: false, respellValues: false })).toEqual(
    {},
  );
});
