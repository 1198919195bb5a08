import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

import {
  createDialog,
  createTempDirectory,
  createTempFile,
  createUserTurn,
  getInputErrorMessage,
  readAllDialogs,
  toJsonl,
} from './files.fixture.js';
import { ingest } from './ingest.js';

const createCorpus = (testText = 'Hello') =>
  toJsonl(
    createDialog('a', { split: 'train' }),
    { id: 'a', split: 'test', turns: [createUserTurn(testText), createUserTurn('Bye', {})] },
    createDialog('b', { split: 'dev' }),
  );

async function ingestText(text, options = {}) {
  const outputDirectory = createTempDirectory();
  const manifest = await ingest(createTempFile('logs.jsonl', text), outputDirectory, options);
  return {
    outputDirectory,
    manifest,
    readBytes: (name) => readFileSync(join(outputDirectory, name)),
  };
}

it('writes a directory with dialog counts that reads back unchanged', async () => {
  const { outputDirectory, manifest, readBytes } = await ingestText(createCorpus());
  expect(readdirSync(outputDirectory).sort()).toEqual(['dev', 'manifest.json', 'test', 'train']);
  expect(JSON.parse(readBytes('manifest.json'))).toEqual(manifest);
  expect(manifest).toMatchObject({
    splits: { test: { dialogs: 1, rounds: 2, labelledRounds: 1 } },
    splitsDeclared: true,
    sources: [{ name: 'logs.jsonl', format: 'native', dialogs: 3 }],
    notes: ['Unlabelled rounds: 1.'],
  });
  expect(await readAllDialogs(outputDirectory)).toEqual(
    expect.arrayContaining(await readAllDialogs(createTempFile('logs.jsonl', createCorpus()))),
  );
});

it('writes bytes independent of the input path, and train and dev independent of test', async () => {
  const [first, second] = [
    await ingestText(createCorpus()),
    await ingestText(createCorpus('Good evening')),
  ];
  for (const name of ['train/dialogs.arrow', 'dev/dialogs.arrow', 'manifest.json']) {
    expect(second.readBytes(name)).toEqual(first.readBytes(name));
  }
  expect(second.readBytes('test/dialogs.arrow')).not.toEqual(first.readBytes('test/dialogs.arrow'));
});

it('preserves splitsDeclared: false when an ingested directory is ingested again', async () => {
  const { outputDirectory } = await ingestText(toJsonl(createDialog('a')));
  expect((await ingest(outputDirectory, createTempDirectory())).splitsDeclared).toBe(false);
});

it('rejects an ingested directory with a missing file', async () => {
  const { outputDirectory } = await ingestText(createCorpus());
  rmSync(join(outputDirectory, 'dev'), { recursive: true });
  expect(await getInputErrorMessage(readAllDialogs(outputDirectory))).toContain(
    'dialogs.arrow: no such file',
  );
});

it('writes each skipped record with its reason, including an invalid first line', async () => {
  const text = `{"id":\n${toJsonl(createDialog('a'), createDialog('a'), createDialog('b'))}`;
  const { manifest, readBytes } = await ingestText(text, { skipInvalid: true, asSplit: 'train' });
  expect([manifest.rejected, manifest.splits.train.dialogs]).toEqual([2, 2]);
  expect(
    String(readBytes('rejected.jsonl'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { file: 'logs.jsonl', record: 'line 1', data: '{"id":' },
    { record: 'line 3 (id "a")', reason: expect.stringContaining('repeated'), data: { id: 'a' } },
  ]);
});

it('fails if every record is skipped', async () => {
  expect(
    await getInputErrorMessage(ingestText(toJsonl({ turns: [] }), { skipInvalid: true })),
  ).toContain('every record is invalid');
});

it('leaves the directory unchanged on failure, and never overwrites an output', async () => {
  const outputDirectory = createTempDirectory({ 'mine.txt': 'keep' });
  await getInputErrorMessage(
    ingest(createTempFile('logs.jsonl', `${createCorpus()}{`), outputDirectory),
  );
  expect(readdirSync(outputDirectory)).toEqual(['mine.txt']);
  const input = createTempFile('logs.jsonl', createCorpus());
  await ingest(input, outputDirectory);
  expect(await getInputErrorMessage(ingest(input, outputDirectory))).toContain(
    'already holds dev, manifest.json',
  );
  expect(await getInputErrorMessage(ingest(input, join(outputDirectory, 'mine.txt')))).toContain(
    'cannot be written',
  );
});

it('reports progress that ends at the size of the input', async () => {
  const reports = [];
  await ingestText(createCorpus(), { onProgress: (...report) => reports.push(report) });
  expect(reports.at(-1)).toEqual([createCorpus().length, createCorpus().length]);
});
