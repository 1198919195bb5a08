import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { exportLines } from './export-lines.js';
import {
  createDialog,
  createTempFile,
  getInputErrorMessage,
  readAllDialogs,
  readFile,
  toJsonl,
} from './files.fixture.js';
import { readDialogs } from './read-dialogs.js';

const text = fc.string({ unit: 'binary', maxLength: 8 });
const name = fc.constantFrom('a', 'b', '2', '__proto__', 'x.y');
const createTreeArbitrary = (leaf) =>
  fc.array(fc.tuple(name, leaf), { maxLength: 3 }).map(Object.fromEntries);
const acts = fc.array(fc.record({ intent: text, slot: name }), { maxLength: 2 });
const turn = fc.oneof(
  fc.record({ speaker: fc.constant('system'), text, acts }),
  fc.record(
    {
      speaker: fc.constant('user'),
      text,
      state: createTreeArbitrary(
        createTreeArbitrary(fc.oneof(text, fc.array(text, { maxLength: 2 }))),
      ),
    },
    { requiredKeys: ['speaker', 'text'] },
  ),
);

it('exports lines that parse to the same dialogs with default settings', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.array(turn), { minLength: 1, maxLength: 5 }),
    async (turnLists) => {
      const path = createTempFile(
        'logs.jsonl',
        toJsonl(...turnLists.map((turns, id) => ({ id, turns }))),
      );
      const lines = await Array.fromAsync(exportLines(readDialogs(path, { states: 'full' })));
      expect(await readFile('again.jsonl', lines.join(''))).toEqual(
        await readAllDialogs(path, { states: 'full' }),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it('rejects a duplicate id in the output', async () => {
  const path = createTempFile(
    'logs.jsonl',
    toJsonl(createDialog('a', { split: 'train' }), createDialog('a', { split: 'dev' })),
  );
  expect(await getInputErrorMessage(Array.fromAsync(exportLines(readDialogs(path))))).toMatch(
    /id "a".*--split/,
  );
  expect(await Array.fromAsync(exportLines(readDialogs(path, { split: 'dev' })))).toHaveLength(1);
});

it('exports a plain array of dialogs', async () => {
  const dialogs = [{ id: 'a', split: 'test', turns: [{ speaker: 'user', text: 'Hi' }] }];
  expect(await Array.fromAsync(exportLines(dialogs))).toEqual([`${JSON.stringify(dialogs[0])}\n`]);
});
