/**
 * The `--out` directory may contain user files. A manifest lists the files that Slotflow wrote, and
 * only those are replaced or removed.
 */
import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

import {
  formatSystemError,
  hasCode,
  InputError,
  OUTPUT_MANIFEST_FILE,
  readOutputManifest,
  withLock,
  writeJsonFile,
} from '@slotflow/core';

import { type HashedDirectory, isPathUnder } from '../digests.js';
import { createDiskFullHandler } from '../errors.js';
import { checkWritableDirectory } from './writable-directory.js';

const STAGING = '.slotflow-staging';

export interface Outputs {
  /** Directories whose files are copied with the same relative paths. */
  readonly directories: readonly HashedDirectory[];
  /** Files to write, by name. */
  readonly texts?: Readonly<Record<string, string>>;
  /** Path prefixes under which previous outputs are stale and are removed. */
  readonly replaces: readonly string[];
}

/** Throws an InputError if any of `names` is unwritable in `out` or would overwrite a user file. */
export async function checkOutputDirectory(out: string, names: readonly string[]): Promise<void> {
  for (const directory of new Set([out, ...names.map((name) => dirname(join(out, name)))])) {
    await checkWritableDirectory(directory, out);
  }
  await checkNameConflicts(out, names);
}

async function checkNameConflicts(out: string, names: readonly string[]): Promise<void> {
  const manifestNames = await readOutputManifest(out);
  // Rereads the manifest, because a concurrent run lists each file before creating it.
  const isInManifest = async (name: string): Promise<boolean> =>
    manifestNames.includes(name) || (await readOutputManifest(out)).includes(name);
  for (const name of names) {
    const conflict = await lstat(join(out, name)).then(
      async (stats) =>
        (stats.isFile() && (await isInManifest(name))) ||
        `it contains ${name}, which Slotflow did not write`,
      (error: unknown) =>
        hasCode(error, 'ENOENT') || `${name} cannot be created in it (${formatSystemError(error)})`,
    );
    if (conflict === true) continue;
    throw new InputError({
      file: out,
      cause: conflict,
      remedy: 'Move that file, or name another directory with option `out`.',
    });
  }
}

/**
 * Publishes outputs to `out`. Previous outputs change only after all new files are staged there.
 */
export async function publishOutputs(
  out: string,
  { directories, texts = {}, replaces }: Outputs,
): Promise<void> {
  const copies = new Map(
    directories.flatMap(({ path, files }) =>
      Object.keys(files).map((name) => [name, join(path, name)]),
    ),
  );
  const names = [...copies.keys(), ...Object.keys(texts)];
  const stagingDirectory = join(out, STAGING);
  await checkNameConflicts(out, names);
  await withLock(stagingDirectory, async () => {
    try {
      await mkdir(stagingDirectory, { recursive: true });
      for (const [index, name] of names.entries()) {
        const [sourcePath, targetPath] = [copies.get(name), join(stagingDirectory, String(index))];
        await (sourcePath
          ? copyFile(sourcePath, targetPath, constants.COPYFILE_FICLONE)
          : writeFile(targetPath, texts[name]!));
      }
      const previousNames = await readOutputManifest(out);
      const staleNames = previousNames.filter(
        (name) => isPathUnder(name, replaces) && !names.includes(name),
      );
      const allNames = [...new Set([...previousNames, ...names])].sort();
      // The manifest is written first, so that a kill leaves no unlisted output file.
      await writeJsonFile(join(out, OUTPUT_MANIFEST_FILE), allNames);
      for (const [index, name] of names.entries()) {
        await mkdir(dirname(join(out, name)), { recursive: true });
        await rename(join(stagingDirectory, String(index)), join(out, name));
      }
      for (const name of staleNames) {
        await rm(join(out, name), { force: true });
        if (name.includes('/')) await rmdir(dirname(join(out, name))).catch(() => undefined);
      }
      await writeJsonFile(
        join(out, OUTPUT_MANIFEST_FILE),
        allNames.filter((name) => !staleNames.includes(name)),
      );
    } finally {
      await rm(stagingDirectory, { recursive: true, force: true });
    }
  }).catch(createDiskFullHandler(out));
}
