import { symlinkSync } from 'node:fs';

import { expect, it } from 'vitest';

import { createUserWithRun, getTinyRunCommand } from './user.fixture.js';

const user = createUserWithRun();

it('preserves user files in --out, including in its subdirectories', async () => {
  for (const name of ['notes.txt', 'model/notes.txt']) user.writeFile(`mixed/${name}`, 'mine');
  const userFiles = user.snapshotFiles('mixed');
  await user.expectSuccess(getTinyRunCommand('data.jsonl', 'mixed'));
  await user.expectSuccess(`${getTinyRunCommand('data.jsonl', 'mixed')} --until train`);
  expect(user.snapshotFiles('mixed')).toMatchObject(userFiles);
});

it.each([
  ['metrics.json', 'run --recipe tiny.json --data data.jsonl'],
  ['model', 'run --recipe tiny.json --data data.jsonl'],
  ['manifest.json', 'ingest data.jsonl'],
  ['test/dialogs.arrow', 'ingest data.jsonl'],
])('writes nothing if %s conflicts with a user file', async (name, line) => {
  const out = `conflict-${name.replace(/\W/g, '')}`;
  user.writeFile(`${out}/${name}`, 'mine');
  const before = user.snapshotFiles(out);
  expect(await user.expectInputError(`${line} --out ${out}`)).toContain(name);
  expect(user.snapshotFiles(out)).toEqual(before);
});

it('rejects an --out that cannot be written before any stage runs', async () => {
  // Nothing can be created under a dangling link by any user, including root.
  symlinkSync('unmounted/disk', user.getPath('link'));
  for (const line of [
    getTinyRunCommand('data.jsonl', 'link/out'),
    'ingest data.jsonl --out link/out',
    'predict --model out --data data.jsonl --out link/states.json',
  ]) {
    const { stderr } = await user.expectExit(2, line);
    expect(stderr).toMatch(/^slotflow: link.*nothing can be created in link .*--out\.\n$/);
  }
});

it('removes no file outside --out, even if the manifest lists one', async () => {
  user.writeFile('tampered/.slotflow-files.json', ['../tiny.json', 'model/../../tiny.json']);
  await user.expectSuccess(getTinyRunCommand('data.jsonl', 'tampered'));
  expect(user.snapshotFiles('.')).toHaveProperty(['tiny.json']);
});

it.each([
  ['inside', 'logs', 'logs/out'],
  ['equal to', 'same', 'same'],
])('reruns from the cache with --out %s the data directory', async (_, data, out) => {
  user.writeFile(`${data}/data.jsonl`, user.readFile('data.jsonl'));
  const before = user.snapshotFiles(data);
  await user.expectSuccess(getTinyRunCommand(data, out));
  const { stderr } = await user.expectSuccess(getTinyRunCommand(data, out));
  expect(stderr).toContain('ingest: cached');
  expect(user.snapshotFiles(data)).toMatchObject(before);
});

it('ingests into a directory inside the data, but never over the data directory itself', async () => {
  user.writeFile('raw/data.jsonl', user.readFile('data.jsonl'));
  expect(await user.expectInputError('ingest raw --out raw/.')).toContain(
    'it is the data directory too',
  );
  const first = await user.expectSuccess('ingest raw --out raw/ingested');
  expect((await user.expectSuccess('ingest raw --out raw/ingested')).stdout).toBe(first.stdout);
});

it('removes the stale output files of a split that the new data lacks', async () => {
  await user.expectSuccess('ingest data.jsonl --out corpus');
  await user.expectSuccess('ingest data.jsonl --as-split train --out corpus');
  const arrowFiles = Object.keys(user.snapshotFiles('corpus')).filter((name) =>
    name.endsWith('.arrow'),
  );
  expect(arrowFiles).toEqual(['train/dialogs.arrow']);
});
