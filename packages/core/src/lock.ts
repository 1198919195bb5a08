/**
 * A process claims a lock by creating an empty file named with its owner id, and holds the lock if
 * no other running process has a claim. Claim and owner are recorded atomically, so a killed
 * process never blocks others. Lock libraries record no owner, and can only wait until a lock is
 * stale.
 */
import { mkdir, readdir, rm, rmdir, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { hasCode } from './errors.js';
import { createOwnerId, hasOwner, isOrphan } from './owner.js';

const REFRESH_MS = 10_000;
const MAX_POLL_MS = 400;
/** The number of attempts before `onWait` is called, since simultaneous claimants both back off. */
const ATTEMPTS_BEFORE_WAIT = 4;
const SHARED = 'shared-';

interface LockOptions {
  /** Allows other shared holders to hold the lock concurrently. */
  readonly shared?: boolean;
  readonly onWait?: () => void;
  readonly signal?: AbortSignal | undefined;
}

async function tryClaim(directory: string, claim: string): Promise<boolean> {
  await mkdir(dirname(directory), { recursive: true });
  try {
    await mkdir(directory, { recursive: true });
    await writeFile(join(directory, claim), '');
  } catch (error) {
    // The last holder removes the lock directory on release.
    if (hasCode(error, 'ENOENT')) return false;
    throw error;
  }
  for (const otherClaim of (await readdir(directory)).filter(
    (name) => name !== claim && hasOwner(name),
  )) {
    if (await isOrphan(join(directory, otherClaim)))
      await rm(join(directory, otherClaim), { force: true });
    else if (!claim.startsWith(SHARED) || !otherClaim.startsWith(SHARED)) return false;
  }
  return true;
}

/**
 * Runs `callback` while holding the lock on `path`, which need not exist. A lock whose local owner
 * has exited is acquired immediately; a lock from another machine is acquired once it is stale.
 */
export async function withLock<T>(
  path: string,
  callback: () => Promise<T>,
  { shared = false, onWait, signal }: LockOptions = {},
): Promise<T> {
  const directory = `${path}.lock`;
  const claim = (shared ? SHARED : '') + (await createOwnerId());
  const file = join(directory, claim);
  const refresh = setInterval(
    () => void utimes(file, new Date(), new Date()).catch(() => undefined),
    REFRESH_MS,
  ).unref();
  try {
    for (let attempt = 1; !(await tryClaim(directory, claim)); attempt++) {
      await rm(file, { force: true });
      if (attempt === ATTEMPTS_BEFORE_WAIT) onWait?.();
      signal?.throwIfAborted();
      await setTimeout(Math.random() * Math.min(5 * 2 ** attempt, MAX_POLL_MS));
    }
    return await callback();
  } finally {
    clearInterval(refresh);
    await rm(file, { force: true }).catch(() => undefined);
    await rmdir(directory).catch(() => undefined);
  }
}
