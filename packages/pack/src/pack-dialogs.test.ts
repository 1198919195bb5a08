import { setImmediate } from 'node:timers/promises';

import { createRandom, createSource } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  collectLabelledRows,
  createDialog,
  labelTestDialogs,
  ontology,
  packing,
  packTestDialogs,
} from './dialogs.fixture.js';
import { packDialogs } from './pack-dialogs.js';
import { packedTable } from './packed-batch.js';
import { fitPacking } from './packing.js';
import { UNKNOWN } from './tokenizer.js';

const random = createRandom('pack');
const dialogs = Array.from({ length: 300 }, (_, id) => {
  const createRound = () => ['the '.repeat(random.nextInt(12)), {}];
  return createDialog(Array.from({ length: 1 + random.nextInt(4) }, createRound), `d${id}`);
});
const sumField = (batches, count) => batches.reduce((sum, batch) => sum + batch[count], 0);
const getDialogIds = (batches) => batches.flatMap((batch) => batch.dialogs);

it('packs every round once, within the budget, with under 15% padding', async () => {
  const batches = await packTestDialogs(dialogs);
  expect(getDialogIds(batches).sort()).toEqual(dialogs.map(({ id }) => id).sort());
  expect(sumField(batches, 'rounds')).toBe(dialogs.flatMap(({ turns }) => turns).length);
  for (const { fed, tokens, padding, dialogs: ids } of batches) {
    expect(tokens).toBe(fed.token.length);
    expect(tokens + padding).toBe(ids.length * Math.max(...fed.prefixEnd));
    expect(tokens + padding).toBeLessThanOrEqual(packing.batchTokens);
  }
  expect(sumField(batches, 'padding') / sumField(batches, 'tokens')).toBeLessThan(0.15);
});

it('yields no batch for dialogs without a user utterance', async () => {
  expect(await packTestDialogs([createDialog(['Anyone there?']), createDialog([])])).toEqual([]);
});

it('orders batches and hides words by seed and epoch, only in training', async () => {
  const packForTraining = (seed, epoch) =>
    packTestDialogs(dialogs, { training: { seed, hideWords: 0.25 }, epoch });
  const first = await packForTraining(1, 0);
  expect(await packForTraining(1, 0)).toEqual(first);
  expect(getDialogIds(await packForTraining(1, 1))).not.toEqual(getDialogIds(first));
  expect(getDialogIds(await packForTraining(2, 0))).not.toEqual(getDialogIds(first));
  const countMasked = (batches) =>
    batches.flatMap(({ fed }) => fed.token.filter((id) => id === UNKNOWN));
  const words = sumField(first, 'tokens') - sumField(first, 'rounds');
  expect(countMasked(first).length / words).toBeCloseTo(0.25, 1);
  expect(countMasked(await packTestDialogs(dialogs))).toEqual([]);
  for (const { fed } of first)
    expect(fed.roundToken.map((index) => fed.token[index])).not.toContain(UNKNOWN);
});

it('resumes from a cursor with the same batches', async () => {
  const training = { seed: 1, hideWords: 0.1 };
  const source = packDialogs(labelTestDialogs(dialogs.slice(0, 40)), {
    ontology,
    packing,
    training,
  });
  const readBatches = async (cursor) =>
    (await Array.fromAsync(source.open({ epoch: 2, cursor }))).flatMap(packedTable.toRows);
  const rest = await readBatches(2);
  expect(rest).not.toEqual([]);
  expect(rest).toEqual((await readBatches(0)).slice(2));
});

it('yields batches lazily, before its source ends', async () => {
  const [batch] = await Array.fromAsync(labelTestDialogs(dialogs.slice(0, 100)));
  let read = 0;
  const source = createSource(function* () {
    while (++read < 100) yield batch;
  });
  const reader = packDialogs(source, { ontology, packing })[Symbol.asyncIterator]();
  await reader.next();
  const needed = read;
  await setImmediate();
  expect(needed).toBeLessThan(50);
  expect(read).toBe(needed);
});

it('fits and packs a plain array as it does a stream', async () => {
  const source = labelTestDialogs(dialogs.slice(0, 20));
  const rows = await collectLabelledRows(dialogs.slice(0, 20));
  const packRows = (input) =>
    Array.fromAsync(packedTable.rows(packDialogs(input, { ontology, packing })));
  expect(await fitPacking(rows, ontology)).toEqual(await fitPacking(source, ontology));
  expect(getDialogIds(await packRows(rows))).toHaveLength(20);
  expect(await packRows(rows)).toEqual(await packRows(source));
});
