import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';

import {
  defineTable,
  dialogTable,
  InputError,
  int32,
  list,
  optional,
  predictionTable,
  readAllRows,
  struct,
  text,
  writeArrowFile,
} from '@slotflow/core';
import { describe, expect, it } from 'vitest';

import { createTempFile } from '../files.fixture.js';
import { readGoldStates, readPredictions } from './index.js';

const createFile = (content) => createTempFile('states.json', content);

const tree = { ferry: { to: 'Malmö', deck: '007' } };
const state = [
  { domain: 'ferry', slot: 'to', values: ['Malmö'] },
  { domain: 'ferry', slot: 'deck', values: ['007'] },
];
const expected = ['id', '__proto__'].map((id) => ({ id, rounds: [{ state: [] }, { state }] }));
const rounds = [{ state: {} }, { state: tree }];
const records = expected.map(({ id }) => ({ id, rounds }));
const serializeById = (entries) =>
  JSON.stringify(Object.fromEntries(expected.map(({ id }) => [id, entries])), null, 1);
const lines = records.map((record) => JSON.stringify(record));

const readPredictionRows = (file) => Array.fromAsync(predictionTable.rows(readPredictions(file)));

async function encodeArrow(table, batches) {
  const file = createTempFile('states.arrow', '');
  await writeArrowFile(file, table, batches);
  return readFileSync(file);
}
const encodePredictionsArrow = () =>
  encodeArrow(predictionTable, predictionTable.batches(expected, 1));

const encodeCorpusArrow = () =>
  encodeArrow(
    dialogTable,
    dialogTable.batches([
      { id: 'a', split: 'test', turns: [{ speaker: 'user', text: 'Hi', state }] },
    ]),
  );

const LAYOUTS = {
  'a map of ids': () => serializeById(rounds),
  'bare state trees': () => serializeById([{}, tree]),
  'other keys in rounds': () =>
    serializeById(rounds.map((round) => ({ response: 'Hi', acts: [{ a: 1 }], ...round }))),
  'JSON Lines': () => `${lines.join('\n')}\n`,
  'a list of dialogs': () => JSON.stringify(records),
  'a BOM, CRLF and blank lines': () => `\ufeff\r\n${lines.join('\r\n \r\n')}`,
  'UTF-16 with a BOM': () => Buffer.from(`\ufeff${serializeById(rounds)}`, 'utf16le'),
  Arrow: encodePredictionsArrow,
  "another writer's Arrow": () => {
    const slots = struct({ to: optional(text()), deck: optional(text()) });
    const round = struct({ state: struct({ ferry: optional(slots) }) });
    const table = defineTable({ seed: optional(int32()), rounds: list(round), id: text() });
    return encodeArrow(table, table.batches(records));
  },
};

describe.each(Object.entries(LAYOUTS))('a file with %s', (_, createContent) => {
  it('reads as predictions, gzipped or not', async () => {
    expect(await readPredictionRows(createFile(await createContent()))).toEqual(expected);
    expect(await readPredictionRows(createFile(gzipSync(await createContent())))).toEqual(expected);
  });

  it.each([false, true])('reads as gold, gzipped: %s', async (gzipped) => {
    const gold = await readGoldStates(
      createFile(gzipped ? gzipSync(await createContent()) : await createContent()),
    );
    const turns = [[], state].map((roundState) => ({
      speaker: 'user',
      text: '',
      state: roundState,
    }));
    expect(await Array.fromAsync(dialogTable.rows(gold))).toEqual(
      expected.map(({ id }) => ({ id, split: 'test', turns })),
    );
  });
});

it('keeps the split of each line, so that splits may share an id', async () => {
  const file = createFile(
    ['dev', 'Test'].map((split) => JSON.stringify({ id: 7, split, rounds })).join('\n'),
  );
  expect(await readPredictionRows(file)).toMatchObject([
    { id: '7', split: 'dev' },
    { id: '7', split: 'test' },
  ]);
  expect(await readAllRows(dialogTable, await readGoldStates(file))).toMatchObject([
    { id: '7', split: 'dev' },
    { id: '7', split: 'test' },
  ]);
});

it('splits alternatives only in MultiWOZ dialogs', async () => {
  const alternativeRounds = [{ hotel: { area: 'north|east>west' } }];
  const rows = await readPredictionRows(
    createFile({ sng0001: alternativeRounds, call1: alternativeRounds }),
  );
  expect(rows.map((row) => row.rounds[0].state[0].values)).toEqual([
    ['north', 'east', 'west'],
    ['north|east>west'],
  ]);
});

it.each([
  ['is empty', () => ' \n', /states\.json: it is empty/],
  ['holds no dialog', () => '{}', /holds no dialog/],
  [
    'is truncated',
    () => serializeById(rounds).slice(0, 60),
    /record 1, near line \d+: the JSON is cut off/,
  ],
  ['has an invalid line', () => `${lines[0]}\n\n{'id': 1}`, /line 3: .*not valid JSON/],
  [
    'has a truncated gzip stream',
    () => gzipSync(serializeById(rounds)).subarray(0, 40),
    /gzip data is cut off/,
  ],
  [
    'is truncated Arrow',
    async () => (await encodePredictionsArrow()).subarray(0, -20),
    /Arrow .*cut off/,
  ],
  ['is a corpus in Arrow', encodeCorpusArrow, /row 1: rounds: expected a list/],
  [
    'is Latin-1',
    () => Buffer.from(lines[0], 'latin1'),
    /line 1: the text is not valid UTF-8\. Unpack it, or save/,
  ],
  ['holds two documents', () => serializeById(rounds).repeat(2), /this is not valid JSON/],
  ['repeats a line', () => `${lines[0]}\n${lines[0]}`, /line 2: dialog "id" is duplicated/],
  [
    'repeats a key',
    () => '{"a": [{"state": {}}],\n"a": [{"state": {}}]}',
    /record 2: dialog "a" is duplicated/,
  ],
  ['has a state per dialog', () => ({ a: tree }), /dialog "a": rounds: expected a list/],
  [
    'has flat states',
    () => ({ a: [{ state: { 'ferry-to': 'x' } }] }),
    /round 1: ferry-to: expected a domain/,
  ],
  [
    'has a round with no state',
    () => ({ a: [{ state: {} }, { response: '' }] }),
    /dialog "a", round 2: it has no "state"/,
  ],
])('reports the cause when a file %s', async (_, createContent, message) => {
  const error = await readPredictionRows(createFile(await createContent())).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

it('reads a named pipe, whose content is available only once', async () => {
  const pipe = `${createFile('')}.fifo`;
  execFileSync('mkfifo', [pipe]);
  const [predictions] = await Promise.all([
    readPredictionRows(pipe),
    writeFile(pipe, gzipSync(serializeById(rounds))),
  ]);
  expect(predictions).toEqual(expected);
});

it('reports the cause when the path is missing or a directory', async () => {
  await expect(readPredictionRows(`${createFile('')}.gone`)).rejects.toThrow(/gone: no such file/);
  await expect(readPredictionRows(dirname(createFile('')))).rejects.toThrow(/it is a directory/);
});

describe('gold', () => {
  const turns = [{ speaker: 'user', text: 'Hi', state: tree }];

  it('treats a round with no state as unlabelled', async () => {
    const gold = await readGoldStates(createFile({ a: [{ state: null }, {}, { state: tree }] }));
    const [{ turns }] = await readAllRows(dialogTable, gold);
    expect(turns.map((turn) => turn.state)).toEqual([undefined, undefined, state]);
  });

  it('is detected, and its error reported, when the error is late in the file', async () => {
    const text = JSON.stringify({ a: Array(2000).fill(tree) });
    await expect(readGoldStates(createFile(text.slice(0, -20)))).rejects.toThrow(
      /the JSON is cut off/,
    );
  });

  it.each([
    ['native JSON Lines', () => JSON.stringify({ id: 'a', turns })],
    [
      'a long native line whose id comes last',
      () => JSON.stringify({ turns: Array(999).fill(turns[0]), id: 'a' }),
    ],
    ['a chat log', () => ({ messages: [{ role: 'user', content: 'Hi' }] })],
    ['a list of dialogs with text', () => [{ dialogue_id: 'a', turns }]],
    ['a map of dialogs with text', () => ({ 'A.json': { goal: {}, log: [{ text: 'Hi' }] } })],
    ['CSV', () => 'dialog_id,speaker,text\na,user,Hi\n'],
    ['a zip', () => 'PK\u0003\u0004'],
    ['an empty file', () => ''],
    ['a corpus in Arrow', encodeCorpusArrow],
  ])('returns undefined for %s', async (_, createContent) => {
    expect(await readGoldStates(createFile(await createContent()))).toBeUndefined();
  });

  it('returns undefined for a directory or a corpus name', async () => {
    expect(await readGoldStates(dirname(createFile('')))).toBeUndefined();
    expect(await readGoldStates('no-such-corpus')).toBeUndefined();
  });
});
