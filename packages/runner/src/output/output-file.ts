/**
 * Guards the `predict --out` file. Gold and other systems' predictions have the same format as
 * Slotflow's, so its files are identified by digests recorded in the cache. If the cache is
 * read-only, the digests are recorded in a hidden sidecar file.
 */
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

import { getCacheDirectory, InputError } from '@slotflow/core';

import { digestFile } from '../digests.js';
import { checkWritableDirectory } from './writable-directory.js';

function getRecordPath(digest: string): string {
  return getCacheDirectory('written', digest);
}

function getSidecarPath(file: string): string {
  return join(dirname(file), `.${basename(file)}.slotflow`);
}

async function isRecorded(file: string): Promise<boolean> {
  const digest = await digestFile(file);
  if (existsSync(getRecordPath(digest))) return true;
  return (await readFile(getSidecarPath(file), 'utf8').catch(() => '')).includes(digest);
}

/** Throws an InputError unless `file` is writable, and is missing, empty or written by Slotflow. */
export async function checkOutputFile(file: string): Promise<void> {
  const createError = (cause: string): InputError =>
    new InputError({
      file,
      cause,
      remedy: 'Move that file, or name another file with option `out`.',
    });
  await checkWritableDirectory(dirname(file), file);
  const stats = await stat(file).catch(() => undefined);
  if (!stats) return;
  if (!stats.isFile()) throw createError('it is not a file');
  if (stats.size > 0 && !(await isRecorded(file))) {
    throw createError('it exists, and the cache has no record that `slotflow predict` wrote it');
  }
}

/** Records that `file` is about to be replaced by the contents of `partialFile`. */
export async function recordOutputFile(file: string, partialFile: string): Promise<void> {
  const digest = await digestFile(partialFile);
  const recordPath = getRecordPath(digest);
  try {
    await mkdir(dirname(recordPath), { recursive: true });
    await writeFile(recordPath, '');
  } catch {
    await appendFile(getSidecarPath(file), `${digest}\n`);
  }
}
