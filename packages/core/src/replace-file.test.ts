import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

import { expect, it } from 'vitest';

import { createTemporaryPath } from './directory.fixture.js';
import { replaceFile } from './replace-file.js';

it('keeps the old file and removes the partial file when writing fails', async () => {
  const path = createTemporaryPath('output');
  writeFileSync(path, 'old');
  const writeAndFail = (partial) =>
    writeFile(partial, 'half').then(() => Promise.reject('write failed'));
  await expect(replaceFile(path, writeAndFail)).rejects.toBe('write failed');
  expect([readdirSync(dirname(path)), readFileSync(path, 'utf8')]).toEqual([['output'], 'old']);
});

it('removes the partial files of killed writers, and keeps those of running writers', async () => {
  const path = createTemporaryPath('output');
  const code = `
    import { writeFileSync } from 'node:fs';
    import { replaceFile } from '${new URL('../dist/replace-file.js', import.meta.url)}';
    await replaceFile(process.argv[1], (partial) => {
      writeFileSync(partial, 'half');
      process.kill(process.pid, 'SIGKILL');
    });`;
  spawnSync(process.execPath, ['--input-type=module', '-e', code, path]);
  expect(readdirSync(dirname(path))).toEqual([expect.stringMatching(/^\.partial-/)]);
  await replaceFile(path, async (outer) => {
    await writeFile(outer, 'outer');
    await replaceFile(path, (inner) => writeFile(inner, 'inner'));
  });
  expect([readdirSync(dirname(path)), readFileSync(path, 'utf8')]).toEqual([['output'], 'outer']);
});

it('writes a directory whose name has the maximum length', async () => {
  const path = createTemporaryPath('n'.repeat(255));
  await replaceFile(path, (partial) => mkdir(`${partial}/inner`, { recursive: true }));
  expect(readdirSync(path)).toEqual(['inner']);
});
