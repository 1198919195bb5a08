import { mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

import { createUserWithRun, getTinyRunCommand, waitUntil } from '../user.fixture.js';

const user = createUserWithRun();
const stagesDirectory = join(user.cache, 'stages');
const listRemainingStages = () =>
  readdirSync(stagesDirectory).flatMap((name) => /^.*(?=-\w{32}$)/.exec(name) ?? []);
const listEntries = async () =>
  JSON.parse((await user.expectSuccess('cache --json')).stdout).entries;

it('lists each cache entry, and prunes by last-use time', async () => {
  const entries = await listEntries();
  expect(entries.map(({ stage }) => stage).sort()).toEqual(listRemainingStages());
  expect(entries.every(({ bytes, state, inUse }) => bytes > 0 && state === 'done' && !inUse)).toBe(
    true,
  );
  for (const { name } of entries) utimesSync(join(stagesDirectory, name), 0, 0);
  await user.expectSuccess('ingest data.jsonl --out ingested');

  const pruneCommand = 'cache prune --older-than 30';
  expect((await user.expectSuccess(`${pruneCommand} --dry-run`)).stdout).toContain(
    'Would remove 7 entries',
  );
  expect(listRemainingStages()).toHaveLength(8);
  await user.expectSuccess(pruneCommand);
  expect(listRemainingStages()).toEqual(['ingest']);
});

it('does not prune entries in use, checkpoints by default, or non-entry directories', async () => {
  mkdirSync(join(stagesDirectory, 'my-notes'));
  const { child, ended } = user.startCommand(`${getTinyRunCommand()} --set train.epochs=100000`);
  await waitUntil(() => expect(listRemainingStages()).toContain('train'));
  expect((await user.expectSuccess('cache prune --unfinished')).stdout).toContain(
    'in use: 5 entries',
  );
  expect(listRemainingStages()).toEqual(['ingest', 'label', 'ontology', 'pack', 'train']);

  child.kill('SIGINT');
  await ended;
  await user.expectSuccess('cache prune');
  expect(await listEntries()).toMatchObject([
    { stage: 'train', state: 'unfinished', inUse: false },
  ]);
  await user.expectSuccess('cache prune --unfinished');
  expect(readdirSync(stagesDirectory)).toEqual(['my-notes']);
});
