import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

import {
  createDialog,
  createTempDirectory,
  createUserTurn,
  createZip,
  getInputErrorMessage,
  toJsonl,
} from './files.fixture.js';
import { ingest } from './ingest.js';
import { ingestShard } from './shards.js';

/** Returns the content of each output file by name. Without `count`, ingestion is unsharded. */
async function ingestAndReadFiles(paths, settings, count?) {
  async function runShards() {
    const directories = Array.from({ length: count }, () => createTempDirectory({}));
    for (const [index, directory] of directories.entries())
      await ingestShard(paths, directory, { ...settings, shard: { index, count } });
    return directories;
  }
  const outputDirectory = createTempDirectory({});
  await ingest(paths, outputDirectory, { ...settings, shards: count && runShards });
  const names = readdirSync(outputDirectory, { recursive: true }).filter((name) =>
    name.includes('.'),
  );
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(outputDirectory, name), 'latin1')]),
  );
}

const createDialogs = (stem, count) =>
  Array.from({ length: count }, (_, n) => createDialog(`${stem}${n}`, { customer: `c${n % 40}` }));

function createMixedSources() {
  const first = createTempDirectory({
    'a.jsonl': toJsonl(...createDialogs('a', 300), {
      id: 'bare',
      customer: 'c',
      turns: [createUserTurn('Half \ud83d')],
    }),
    'b.csv': 'dialog_id,speaker,text,customer,taxi.to\nb1,user,To Oslo,c1,Oslo\nb2,nobody,Hi,c2,\n',
    'c.zip': createZip({
      'd.jsonl': `${toJsonl(createDialog('a1', { customer: 'c1' }), createDialog('no-customer'))}{"cut\n`,
      'e.jsonl': toJsonl(...createDialogs('e', 100)),
    }),
  });
  return [first, createTempDirectory({ 'f.jsonl': toJsonl(...createDialogs('a', 3)) })].map(String);
}

it.each([
  [{}, 2],
  [{ splitBy: 'customer', states: 'changes' }, 3],
  [{ domains: ['hotel'], asSplit: 'dev' }, 7],
])('writes the same bytes as an unsharded run, with %j in %i shards', async (overrides, count) => {
  const [paths, settings] = [createMixedSources(), { ...overrides, skipInvalid: true }];
  const unsharded = await ingestAndReadFiles(paths, settings);
  expect(unsharded['rejected.jsonl']).toMatch(/nobody.*is repeated.*cut/s);
  expect(await ingestAndReadFiles(paths, settings, count)).toEqual(unsharded);
});

it.each([
  [
    'an invalid record',
    toJsonl(createDialog('b'), { id: 'c', turns: [{ speaker: 'nobody', text: '' }] }),
  ],
  ['an id that another shard has', toJsonl(createDialog('a'))],
  ['a split that another shard lacks', toJsonl(createDialog('b', { split: 'dev' }))],
])('rejects %s with the same message as an unsharded run', async (_, second) => {
  const directory = createTempDirectory({
    'a.jsonl': toJsonl(createDialog('a')),
    'b.jsonl': second,
  });
  expect(await getInputErrorMessage(ingestAndReadFiles(directory, {}, 2))).toBe(
    await getInputErrorMessage(ingestAndReadFiles(directory, {})),
  );
});
