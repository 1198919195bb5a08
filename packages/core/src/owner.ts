/**
 * Owner ids in file names, which let other processes check whether a file's owner is still running.
 */
import { hash, randomBytes } from 'node:crypto';
import { readFile, readlink, stat } from 'node:fs/promises';
import { hostname } from 'node:os';

import { hasCode } from './errors.js';

/**
 * The mtime age at which a file is stale. It must exceed the duration of one native training step,
 * which can block the timer that refreshes the mtime.
 */
const STALE_MS = 5 * 60_000;
/** Captures the machine id, the pid and the process start time. */
const OWNER = /([0-9a-f]{8})-(\d+)-(\d*)-[0-9a-f]{8}$/;

/** Includes the pid namespace, because containers can share a hostname but not their pids. */
async function getMachineId(): Promise<string> {
  const pidNamespace = await readlink('/proc/self/ns/pid').catch(() => '');
  return hash('sha256', hostname() + pidNamespace).slice(0, 8);
}

/**
 * Returns the start time of `pid`, which detects pid reuse: empty if unavailable, undefined if the
 * process has exited.
 */
async function getProcessStartTime(pid: number): Promise<string | undefined> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, 'ESRCH')) return undefined;
  }
  const status = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  const fields = status.slice(status.lastIndexOf(') ') + 2).split(' ');
  // A killed process remains a zombie until it is reaped, which a container's init may never do.
  return fields[0] === 'Z' ? undefined : (fields[19] ?? '');
}

/** Returns a unique file name suffix that identifies this process. */
export async function createOwnerId(): Promise<string> {
  const { pid } = process;
  return [
    await getMachineId(),
    pid,
    await getProcessStartTime(pid),
    randomBytes(4).toString('hex'),
  ].join('-');
}

export function hasOwner(name: string): boolean {
  return OWNER.test(name);
}

/**
 * Whether the owner of `file` has exited. Checks the pid on this machine, and otherwise the file's
 * mtime.
 */
export async function isOrphan(file: string): Promise<boolean> {
  const [, machine, pid, start] = OWNER.exec(file)!;
  if (machine === (await getMachineId())) {
    const currentStart = await getProcessStartTime(Number(pid));
    return currentStart !== start && currentStart !== '';
  }
  return stat(file).then(
    ({ mtimeMs }) => Date.now() - mtimeMs > STALE_MS,
    (error: unknown) => hasCode(error, 'ENOENT'),
  );
}
