import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { InputError, predictionTable, readArrowFiles } from '@slotflow/core';
import { describe, expect, it } from 'vitest';

import { createEmptyDirectory } from './model.fixture.js';
import { writePredictions } from './write-predictions.js';

const state = [{ domain: 'tea', slot: 'size', values: ['très "grand"'] }];
const predictions = [
  { id: '__proto__', split: 'test', rounds: [{ state: [] }, { state }] },
  { id: 'a\nb', split: 'test', rounds: [] },
];
const entries = [
  ['__proto__', [{ state: {} }, { state: { tea: { size: 'très "grand"' } } }]],
  ['a\nb', []],
];
const writeRows = (file, rows) => writePredictions(file, predictionTable.batches(rows, 1));

describe.each([
  ['.json', entries, (file) => Object.entries(JSON.parse(readFileSync(file, 'utf8')))],
  [
    '.jsonl',
    entries.map(([id, rounds]) => ({ id, rounds })),
    (file) => (readFileSync(file, 'utf8').match(/.+\n/g) ?? []).map((line) => JSON.parse(line)),
  ],
  [
    '.arrow',
    predictions,
    (file) => Array.fromAsync(predictionTable.rows(readArrowFiles([file], predictionTable))),
  ],
])('a %s file', (extension, expected, readOutput) => {
  it('contains every round of every dialog, and its directory is created', async () => {
    const file = join(createEmptyDirectory(), 'new', `out${extension}`);
    expect(await writeRows(file, predictions)).toEqual({ dialogs: 2, rounds: 2 });
    expect(await readOutput(file)).toEqual(expected);
    expect(readdirSync(dirname(file))).toEqual([`out${extension}`]);
  });

  it('is well formed with no dialogs', async () => {
    const file = join(createEmptyDirectory(), `out${extension}`);
    await writeRows(file, []);
    expect(await readOutput(file)).toEqual([]);
  });

  it('is unchanged after a duplicate id error', async () => {
    const file = join(createEmptyDirectory(), `out${extension}`);
    writeFileSync(file, 'earlier');
    const writing = writeRows(file, [...predictions, { ...predictions[0], split: 'dev' }]);
    await expect(writing).rejects.toThrow(/"__proto__".*--split/);
    expect(readFileSync(file, 'utf8')).toBe('earlier');
    expect(readdirSync(dirname(file))).toEqual([`out${extension}`]);
  });
});

it('leaves no file when aborted', async () => {
  const directory = createEmptyDirectory();
  const source = predictionTable.batches(predictions);
  const writing = writePredictions(join(directory, 'out.json'), source, AbortSignal.abort());
  await expect(writing).rejects.toThrow('aborted');
  expect(readdirSync(directory)).toEqual([]);
});

it('rejects an unknown extension, and lists the supported extensions', async () => {
  await expect(writeRows(join(createEmptyDirectory(), 'out.csv'), predictions)).rejects.toThrow(
    '.jsonl',
  );
});

it.each(['directory.json', 'file/out.json'])(
  'rejects the path %s with an InputError',
  async (path) => {
    const directory = createEmptyDirectory();
    mkdirSync(join(directory, 'directory.json'));
    writeFileSync(join(directory, 'file'), '');
    await expect(writeRows(join(directory, path), predictions)).rejects.toThrow(InputError);
  },
);
