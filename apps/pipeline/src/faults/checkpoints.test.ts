import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

import { expect, it } from 'vitest';

import { waitUntil } from '../user.fixture.js';
import { createUserWithReferenceRun, getLongRunCommand } from './reference.fixture.js';

const user = createUserWithReferenceRun();

function findCheckpoint(cache) {
  const names = readdirSync(user.getPath(cache), { recursive: true }).join('\n');
  return user.getPath(`${cache}/${/^.*\/checkpoint\.safetensors$/m.exec(names)[0]}`);
}

it('resumes from the checkpoint of a killed run, and restarts if the checkpoint is corrupt', async () => {
  const { child, ended } = user.startCommand(
    getLongRunCommand('out'),
    user.getCacheOptions('intact'),
  );
  await waitUntil(() => findCheckpoint('intact'));
  child.kill('SIGKILL');
  await ended;
  cpSync(user.getPath('intact'), user.getPath('damaged'), { recursive: true });
  const bytes = readFileSync(findCheckpoint('damaged'));
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(findCheckpoint('damaged'), bytes);

  for (const [cache, note] of [
    ['intact', /Resuming from step [1-9]/],
    ['damaged', /The checkpoint is corrupt/],
  ]) {
    const { stderr } = await user.expectSuccess(
      getLongRunCommand(`${cache}-out`),
      user.getCacheOptions(cache),
    );
    expect(stderr).toMatch(note);
    user.expectReferenceOutputs(`${cache}-out`);
  }
});
