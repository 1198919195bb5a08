import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';

import { expect, it, onTestFinished } from 'vitest';

import { createUserWithReferenceRun, getLongRunCommand } from './reference.fixture.js';

const user = createUserWithReferenceRun();

/**
 * Mounts a 32 MB tmpfs at `directory`. Returns a function that sets the free space in bytes and
 * returns a command prefix. Only root can mount, so for other users the prefix limits the file
 * size.
 */
function mountSmallDisk(directory) {
  mkdirSync(directory);
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', directory]).status !== 0)
    return (bytes) => ['prlimit', `--fsize=${bytes}`];
  onTestFinished(() => void execFileSync('umount', [directory]));
  return (bytes) => {
    rmSync(`${directory}/filler`, { force: true });
    const { bavail, bsize } = statfsSync(directory);
    writeFileSync(`${directory}/filler`, Buffer.alloc(Math.max(0, bavail * bsize - bytes)));
    return [];
  };
}

it('reports the full directory, preserves previous results, and resumes once space is free', async () => {
  const setFreeBytes = mountSmallDisk(user.getPath('disk'));
  cpSync(user.getPath('reference'), user.getPath('disk/out'), { recursive: true });
  const before = user.snapshotFiles('disk/out');
  const createLimitedOptions = (bytes) => ({
    ...user.getCacheOptions('disk/cache'),
    commandPrefix: setFreeBytes(bytes),
  });
  const expectDiskFull = async (directory, bytes) => {
    const { stderr } = await user.expectExit(
      1,
      getLongRunCommand('disk/out'),
      createLimitedOptions(bytes),
    );
    expect(stderr).toMatch(new RegExp(`slotflow: .*${directory}: there is no space.*\\n$`));
    expect(user.snapshotFiles('disk/out')).toEqual(before);
    return stderr;
  };

  expect(await expectDiskFull('disk/cache', 4096)).not.toContain('ingest: done');
  expect(await expectDiskFull('disk/cache', 600_000)).toContain('pack: done');
  await user.expectSuccess(getLongRunCommand('disk/later'), createLimitedOptions(2 ** 25));
  user.expectReferenceOutputs('disk/later');
  expect(await expectDiskFull('disk/out', 100_000)).toContain('predict test: cached');
});
