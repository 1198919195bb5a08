/** Lists the cache entries, and prunes those that no command is using. */
import { existsSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';

import { getCacheDirectory, hasCode, withLock } from '@slotflow/core';

import { ENTRY_NAME, getUseLockPath, OUTPUT, SCRATCH, STAGES } from './entry.js';

export interface CacheEntry {
  readonly name: string;
  readonly stage: string;
  readonly bytes: number;
  readonly lastUsed: Date;
  /**
   * An `unfinished` entry has a checkpoint or shards to resume from. An `abandoned` entry has none.
   */
  readonly state: 'done' | 'unfinished' | 'abandoned';
  readonly inUse: boolean;
}

/**
 * Returns a handler that maps ENOENT to `value`, as a running command may remove files at any time.
 */
function ignoreMissingFile<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, 'ENOENT')) return value;
    throw error;
  };
}

async function measureSize(path: string): Promise<number> {
  const stats = await lstat(path).catch(ignoreMissingFile(undefined));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const names = await readdir(path).catch(ignoreMissingFile([]));
  const sizes = await Promise.all(names.map((name) => measureSize(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function readEntryInfo(name: string, inUse: boolean): Promise<CacheEntry | undefined> {
  const path = getCacheDirectory(STAGES, name);
  const stats = await lstat(path).catch(ignoreMissingFile(undefined));
  const unfinished = (await measureSize(join(path, SCRATCH))) > 0;
  return (
    stats && {
      name,
      stage: ENTRY_NAME.exec(name)![1]!,
      bytes: await measureSize(path),
      lastUsed: stats.mtime,
      state: existsSync(join(path, OUTPUT)) ? 'done' : unfinished ? 'unfinished' : 'abandoned',
      inUse,
    }
  );
}

/** Reads the entry `name`. If it is not in use, calls `whileIdle` while holding its locks. */
async function visitEntry(
  name: string,
  onIdle?: (entry: CacheEntry) => Promise<void>,
): Promise<CacheEntry | undefined> {
  const busyController = new AbortController();
  async function visitIdleEntry(): Promise<CacheEntry | undefined> {
    const entry = await readEntryInfo(name, false);
    if (entry) await onIdle?.(entry);
    return entry;
  }
  const options = { signal: busyController.signal, onWait: () => busyController.abort() };
  const path = getCacheDirectory(STAGES, name);
  return withLock(
    getUseLockPath(path),
    () => withLock(path, visitIdleEntry, options),
    options,
  ).catch((error: unknown) => {
    if (!busyController.signal.aborted) throw error;
    return readEntryInfo(name, true);
  });
}

/** Lists the stage entries, most recently used first. */
export async function listCacheEntries(
  onIdle?: (entry: CacheEntry) => Promise<void>,
): Promise<CacheEntry[]> {
  const entries: CacheEntry[] = [];
  const fileNames = await readdir(getCacheDirectory(STAGES)).catch(ignoreMissingFile<string[]>([]));
  // Lock files map to their entries, so that stale locks of killed commands are also removed.
  for (const name of new Set(
    fileNames.map((fileName) => fileName.replace(/(\.use)?\.lock$/, '')),
  )) {
    const entry = ENTRY_NAME.test(name) && (await visitEntry(name, onIdle));
    if (entry) entries.push(entry);
  }
  return entries.sort((a, b) => +b.lastUsed - +a.lastUsed);
}

/** Removes the entries that are selected by `shouldRemove` and not in use. */
export async function pruneCacheEntries(
  shouldRemove: (entry: CacheEntry) => boolean,
  dryRun: boolean,
): Promise<{ removed: CacheEntry[]; retained: CacheEntry[] }> {
  const removed = new Set<CacheEntry>();
  const entries = await listCacheEntries(async (entry) => {
    if (!shouldRemove(entry)) return;
    removed.add(entry);
    if (!dryRun) await rm(getCacheDirectory(STAGES, entry.name), { recursive: true });
  });
  return {
    removed: entries.filter((entry) => removed.has(entry)),
    retained: entries.filter((entry) => !removed.has(entry)),
  };
}

/**
 * Lists the cache directories other than `stages`, such as downloaded corpora, with their sizes.
 */
export async function listOtherCacheDirectories(): Promise<{ name: string; bytes: number }[]> {
  const names = (await readdir(getCacheDirectory()).catch(ignoreMissingFile([]))).filter(
    (name) => name !== STAGES,
  );
  return Promise.all(
    names.map(async (name) => ({ name, bytes: await measureSize(getCacheDirectory(name)) })),
  );
}
