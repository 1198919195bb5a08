import { open, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

import { createOwnerId, hasOwner, isOrphan } from './owner.js';

/** Partial file names start with a dot, so that directory readers skip them. */
const PARTIAL = '.partial-';

/**
 * Replaces `path` atomically: `write` creates a file or directory at a temporary path, which is
 * then renamed. Also removes the partial files of killed writers.
 */
export async function replaceFile<T>(
  path: string,
  write: (partialPath: string) => Promise<T>,
): Promise<T> {
  const removePath = (target: string): Promise<void> =>
    rm(target, { recursive: true, force: true });
  const directory = dirname(path);
  // The name is truncated so that the owner id fits in the 255-byte file name limit.
  const prefix = `${PARTIAL}${[...basename(path)].slice(0, 40).join('')}-`;
  for (const name of await readdir(directory)) {
    const stalePath = join(directory, name);
    if (name.startsWith(prefix) && hasOwner(name) && (await isOrphan(stalePath)))
      await removePath(stalePath);
  }
  const partialPath = join(directory, prefix + (await createOwnerId()));
  try {
    const result = await write(partialPath);
    // Sync before renaming, or a power failure could leave an empty file at `path`.
    {
      await using written = await open(partialPath);
      await written.sync();
    }
    await rename(partialPath, path);
    return result;
  } finally {
    await removePath(partialPath);
  }
}
