import { realpath } from 'node:fs/promises';
import { join } from 'node:path';

import { formatJson, InputError, MANIFEST_FILE, readOutputManifest } from '@slotflow/core';
import {
  checkOutputDirectory,
  type HashedDirectory,
  listTopLevelNames,
  publishOutputs,
} from '@slotflow/runner';

import { DATA_FILES, FILES, RESULT_FILES } from './stages/files.js';
import { printLines } from './summary.js';

/** Throws if `out` is unwritable, has conflicting files, or is one of the raw input `paths`. */
export async function checkStageDirectory(out: string, paths: readonly string[]): Promise<void> {
  await checkOutputDirectory(out, [MANIFEST_FILE, FILES.recipe]);
  if ((await readOutputManifest(out)).includes(MANIFEST_FILE)) return;
  const [realOutputPath, ...sources] = await Promise.all(
    [out, ...paths].map((path) => realpath(path).catch(() => undefined)),
  );
  if (realOutputPath === undefined || !sources.includes(realOutputPath)) return;
  throw new InputError({
    file: out,
    cause:
      'it is the data directory too, whose source files would be ignored once it contained ingested dialogs',
    remedy: `Name another directory with --out, such as ${join(out, 'ingested')}.`,
  });
}

/** Writes a stage's outputs and all inputs of later stages to `out`, and prints their names. */
export async function publishStage(
  out: string,
  directories: readonly HashedDirectory[],
  recipe: object,
): Promise<void> {
  const names = listTopLevelNames(directories);
  // Previous results are removed only when a new model replaces them.
  const replaces = names.includes(FILES.training) ? [...DATA_FILES, ...RESULT_FILES] : DATA_FILES;
  await publishOutputs(out, {
    directories,
    texts: { [FILES.recipe]: formatJson(recipe) },
    replaces,
  });
  printLines(`Wrote ${join(out, '/')}: ${[...names, FILES.recipe].join(', ')}`);
}
