/**
 * Caches stage outputs by a digest of the code, settings and input bytes. nx is unsuitable, because
 * it does not hash files that are ignored or outside the workspace.
 */
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';

import { replaceFile, writeJsonFile } from '@slotflow/core';

import type { RunContext } from '../context.js';
import { digestJson, type HashedDirectory, scanDirectory } from '../digests.js';
import { formatDuration } from '../reporter.js';
import { acquireEntry, OUTPUT, SCRATCH, type StageKey, withEntryWriteLock } from './entry.js';

const CHECKSUM_FILE = 'seal.json';
/** The cache contains user text, so only the owner has access to its directories. */
const PRIVATE_MKDIR_OPTIONS = { recursive: true, mode: 0o700 };

export interface StageDirectories {
  /** An empty directory for the stage's outputs. */
  readonly out: string;
  /** A directory that persists if the stage is interrupted or fails, and is removed on success. */
  readonly scratch: string;
}

function removePath(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}

/** Returns the output directory of `entry`, or undefined if it is missing or fails its checksum. */
async function openEntry(entry: string): Promise<HashedDirectory | undefined> {
  const [checksum, directory] = await Promise.all([
    readFile(join(entry, CHECKSUM_FILE), 'utf8').then(JSON.parse),
    scanDirectory(join(entry, OUTPUT)),
  ]).catch(() => []);
  return directory && checksum === digestJson(directory.files) ? directory : undefined;
}

/**
 * Returns a stage's outputs, and runs `build` only if they are missing from the cache or corrupt.
 */
export async function runCachedStage(
  key: StageKey,
  context: RunContext,
  build: (directories: StageDirectories) => Promise<void>,
): Promise<HashedDirectory> {
  const [{ name }, { reporter, signal, stages }] = [key, context];
  signal.throwIfAborted();
  const startTime = performance.now();
  const entry = await acquireEntry(key, context);
  let cached = true;

  async function rebuildEntry(): Promise<HashedDirectory> {
    cached = false;
    const [path, scratch] = [join(entry, OUTPUT), join(entry, SCRATCH)];
    await Promise.all([path, join(entry, CHECKSUM_FILE)].map(removePath));
    await mkdir(entry, PRIVATE_MKDIR_OPTIONS);
    const files = await replaceFile(path, async (out) => {
      await mkdir(out);
      await build({ out, scratch });
      const builtDirectory = await scanDirectory(out);
      await writeJsonFile(join(entry, CHECKSUM_FILE), digestJson(builtDirectory.files));
      return builtDirectory.files;
    });
    await removePath(scratch);
    return { path, files };
  }

  const directory =
    (await openEntry(entry)) ??
    (await withEntryWriteLock(
      entry,
      name,
      context,
      async () => (await openEntry(entry)) ?? rebuildEntry(),
    ));
  const seconds = (performance.now() - startTime) / 1000;
  stages.push({ name, seconds, cached });
  reporter.finish();
  reporter.status(`${name}: ${cached ? 'cached' : `done in ${formatDuration(seconds)}`}`);
  return directory;
}

/**
 * Calls `callback` with a cache entry's scratch directory, and removes the entry on success. It is
 * for work whose output is stored outside the cache.
 */
export async function withScratchDirectory<T>(
  key: StageKey,
  context: RunContext,
  callback: (scratch: string) => Promise<T>,
): Promise<T> {
  const entry = await acquireEntry(key, context);
  return withEntryWriteLock(entry, key.name, context, async () => {
    await mkdir(entry, PRIVATE_MKDIR_OPTIONS);
    const result = await callback(join(entry, SCRATCH));
    await removePath(entry);
    return result;
  });
}
