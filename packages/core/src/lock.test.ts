import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';

import { expect, it, onTestFinished } from 'vitest';

import { createTemporaryPath } from './directory.fixture.js';
import { withLock } from './lock.js';
import { createOwnerId } from './owner.js';

/** Spawns a process that acquires the lock and never releases it. */
async function spawnLockHolder(path) {
  const code = `
    import { withLock } from '${new URL('../dist/lock.js', import.meta.url)}';
    await withLock(process.argv[1], () => new Promise(() => {
      console.log('held');
      process.stdin.resume();
    }));`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', code, path]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

/** Whether the lock can be acquired without waiting. */
function isFree(path, shared = false) {
  const controller = new AbortController();
  const options = { shared, signal: controller.signal, onWait: () => controller.abort() };
  return withLock(path, async () => true, options).catch(() => false);
}

function writeClaimFile(path, name) {
  mkdirSync(`${path}.lock`);
  writeFileSync(`${path}.lock/${name}`, '');
  return `${path}.lock/${name}`;
}

it('runs one callback at a time', async () => {
  const path = createTemporaryPath('resource');
  const events = [];
  const recordEvents = async () => {
    events.push('in');
    for (let turn = 0; turn < 200; turn++) await setImmediate();
    events.push('out');
  };
  await Promise.all(Array.from({ length: 12 }, () => withLock(path, recordEvents)));
  expect(events.join()).toBe(Array(12).fill('in,out').join());
});

it('removes the lock files when the callback throws', async () => {
  const path = createTemporaryPath('resource');
  await expect(withLock(path, () => Promise.reject(new Error('callback failed')))).rejects.toThrow(
    'callback failed',
  );
  expect(readdirSync(dirname(path))).toEqual([]);
});

it('waits for a running owner, and acquires the lock once the owner is killed', async () => {
  const path = createTemporaryPath('resource');
  const child = await spawnLockHolder(path);
  const onWait = () => child.kill('SIGKILL');
  expect(await withLock(path, async () => child.signalCode, { onWait })).toBe('SIGKILL');
}, 60_000);

it('stops waiting when aborted', async () => {
  const path = createTemporaryPath('resource');
  const controller = new AbortController();
  const options = { signal: controller.signal, onWait: () => controller.abort() };
  const reacquireLock = () => withLock(path, async () => 'both hold it', options);
  await expect(withLock(path, reacquireLock)).rejects.toThrow('aborted');
});

it('allows concurrent shared holders, and excludes exclusive holders', async () => {
  const path = createTemporaryPath('resource');
  const probeLock = async () => [await isFree(path, true), await isFree(path)];
  expect(await withLock(path, probeLock, { shared: true })).toEqual([true, false]);
  expect(await withLock(path, probeLock)).toEqual([false, false]);
});

it('is free if its owner was killed before writing its claim file', async () => {
  const path = createTemporaryPath('resource');
  mkdirSync(`${path}.lock`);
  expect(await isFree(path)).toBe(true);
});

it('is free if the pid of its dead owner was reused', async () => {
  const path = createTemporaryPath('resource');
  writeClaimFile(path, (await createOwnerId()).replace(/-\d*(-\w+)$/, '-999999999999$1'));
  expect(await isFree(path)).toBe(true);
});

it('respects another machine’s claim until it is stale', async () => {
  const path = createTemporaryPath('resource');
  const claim = writeClaimFile(path, '00000000-4194305-1-00000000');
  expect(await isFree(path)).toBe(false);
  utimesSync(claim, 0, 0);
  expect(await isFree(path)).toBe(true);
});
