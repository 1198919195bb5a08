import { readFileSync, writeFileSync } from 'node:fs';

import { tableFromIPC } from 'apache-arrow';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { readArrowFiles, writeArrowFile } from './arrow-file.js';
import { dialogTable } from './dialog.js';
import { createTemporaryPath } from './directory.fixture.js';
import { predictionTable } from './prediction.js';

const word = fc.string({ unit: 'grapheme', maxLength: 6 });
const state = fc.array(
  fc.record({ domain: word, slot: word, values: fc.array(word, { minLength: 1, maxLength: 2 }) }),
  { maxLength: 3 },
);
const turn = fc.record(
  {
    speaker: fc.constantFrom('user', 'system'),
    text: word,
    state,
    spans: fc.array(fc.record({ domain: word, slot: word, start: fc.nat(9), end: fc.nat(9) })),
  },
  { requiredKeys: ['speaker', 'text'] },
);
const dialog = fc.record({ id: word, split: fc.constant('dev'), turns: fc.array(turn) });
const createFilePath = () => createTemporaryPath('dialogs.arrow');
const sample = [{ id: 'a', split: 'dev', turns: [{ speaker: 'user', text: 'né', state: [] }] }];

it('round-trips arbitrary dialogs, distinguishing an empty state from an absent one', async () => {
  const path = createFilePath();
  await fc.assert(
    fc.asyncProperty(fc.array(dialog), async (dialogs) => {
      await writeArrowFile(path, dialogTable, dialogTable.batches(dialogs, 3));
      const actual = await Array.fromAsync(dialogTable.rows(readArrowFiles([path], dialogTable)));
      expect(actual).toEqual(dialogs);
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('writes files that Arrow’s reader can parse', async () => {
  const path = createFilePath();
  await writeArrowFile(path, dialogTable, dialogTable.batches(sample));
  const turns = tableFromIPC(readFileSync(path)).get(0).turns;
  expect(turns.get(0).text).toBe('né');
  expect(turns.get(0).acts).toBeNull();
});

it('rejects a truncated file and a file with a different schema', async () => {
  const path = createFilePath();
  await writeArrowFile(path, dialogTable, dialogTable.batches(sample));
  await expect(Array.fromAsync(readArrowFiles([path], predictionTable))).rejects.toThrow(
    'different schema',
  );
  const completeBytes = readFileSync(path);
  for (const length of [0, 20, completeBytes.length >> 1, completeBytes.length - 4]) {
    writeFileSync(path, completeBytes.subarray(0, length));
    await expect(Array.fromAsync(readArrowFiles([path], dialogTable))).rejects.toThrow('corrupt');
  }
});
