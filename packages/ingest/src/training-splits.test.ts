import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { dialogTable, dialogToJson } from '@slotflow/core';
import { expect, it, onTestFinished } from 'vitest';

import { generateDemo } from './demo/generate.js';
import { ingest } from './ingest.js';
import { openTrainingSplits } from './training-splits.js';

async function ingestDemo(sizes) {
  const directory = await mkdtempDisposable(join(tmpdir(), 'slotflow-splits-'));
  onTestFinished(directory.remove);
  const [file, corpus] = ['data.jsonl', 'corpus'].map((name) => join(directory.path, name));
  await writeFile(file, generateDemo(1, sizes).map(dialogToJson).join('\n'));
  await ingest([file], corpus);
  return corpus;
}

it('holds out a dev split that is disjoint from train', async () => {
  const splits = await openTrainingSplits(await ingestDemo({ train: 16, dev: 0, test: 2 }));
  const listIds = (split) =>
    Array.fromAsync(dialogTable.rows(splits.readDialogs(split)), ({ id }) => id);
  const [trainIds, devIds] = [await listIds('train'), await listIds('dev')];
  expect([trainIds.length, devIds.length, new Set([...trainIds, ...devIds]).size]).toEqual([
    14, 2, 16,
  ]);
  expect(splits.heldOutIds).toEqual(new Set(devIds));
});

it('names the option, and not the flag, if there is no train split', async () => {
  const corpus = await ingestDemo({ train: 0, dev: 0, test: 2 });
  await expect(openTrainingSplits(corpus)).rejects.toThrow("option `asSplit: 'train'`");
});
