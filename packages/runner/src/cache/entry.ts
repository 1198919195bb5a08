/** The directory layout and locks of one stage's cache entry. */
import { rmdir, utimes } from 'node:fs/promises';

import { getCacheDirectory, withLock } from '@slotflow/core';

import type { RunContext } from '../context.js';
import { digestJson } from '../digests.js';
import { createDiskFullHandler, throwCacheError } from '../errors.js';

export const STAGES = 'stages';
export const OUTPUT = 'output';
export const SCRATCH = 'scratch';
/** Matches an entry's directory name, and captures the stage name. */
export const ENTRY_NAME = /^([\w-]+)-[0-9a-f]{32}$/;

export interface StageKey {
  readonly name: string;
  /** Identifies the code that the stage runs: see `digestPackage` and `digestScripts`. */
  readonly codeDigests: readonly string[];
  /** The stage's settings, and the digests of its input files. */
  readonly inputs: unknown;
}

/** Returns the path of the lock that readers of `entry` share. Pruning acquires it exclusively. */
export function getUseLockPath(entry: string): string {
  return `${entry}.use`;
}

/** Takes the shared lock on `entry`, and releases it when `resources` is disposed of. */
async function acquireUseLock(entry: string, { signal, resources }: RunContext): Promise<void> {
  const acquired = Promise.withResolvers<undefined>();
  const released = Promise.withResolvers<undefined>();
  const lock = withLock(
    getUseLockPath(entry),
    () => {
      acquired.resolve(undefined);
      return released.promise;
    },
    { shared: true, signal },
  ).catch(acquired.reject);
  await acquired.promise;
  resources.defer(() => {
    released.resolve(undefined);
    return lock;
  });
}

/** Returns the path of the key's entry, and locks it against pruning until the command ends. */
export async function acquireEntry(
  { name, codeDigests, inputs }: StageKey,
  context: RunContext,
): Promise<string> {
  const digest = digestJson([codeDigests, inputs]).slice(0, 32);
  const entry = getCacheDirectory(STAGES, `${name.replace(/\W/g, '-')}-${digest}`);
  await acquireUseLock(entry, context).catch(throwCacheError);
  // The directory's mtime records the last use. A new entry has no directory yet.
  await utimes(entry, new Date(), new Date()).catch(() => undefined);
  return entry;
}

/** Runs `callback` while no other process writes to the entry. */
export function withEntryWriteLock<T>(
  entry: string,
  name: string,
  { reporter, signal }: RunContext,
  callback: () => Promise<T>,
): Promise<T> {
  const onWait = (): void =>
    reporter.status(`${name}: waiting for another process that is doing the same work`);
  // Removes the entry directory if `callback` leaves it empty.
  const runAndCleanUp = (): Promise<T> =>
    callback().finally(() => rmdir(entry).catch(() => undefined));
  return withLock(entry, runAndCleanUp, { signal, onWait }).catch(
    createDiskFullHandler(getCacheDirectory()),
  );
}
