/** Loads the gold for `compare` from `--gold`, or else from the runs' data, which must match. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { InputError } from '@slotflow/core';
import { findRunGold } from '@slotflow/evaluate';

import type { Context } from './context.js';
import type { ScoringFlags } from './flags.js';
import { loadScoredGold } from './gold.js';
import { getIngestOverrides } from './recipe/ingest-flags.js';
import { loadReadingRecipe } from './recipe/reading-recipe.js';
import { FILES } from './stages/files.js';

export type ComparisonFlags = ScoringFlags & { readonly gold?: string };

const REMEDY = 'Name the gold with --gold.';

export async function readComparisonGold(
  systems: readonly string[],
  flags: ComparisonFlags,
  context: Context,
): ReturnType<typeof loadScoredGold> {
  if (flags.gold) {
    return loadScoredGold(
      [flags.gold],
      (await loadReadingRecipe(flags)).ingest,
      flags.split,
      context,
    );
  }
  if (flags.recipe !== undefined || flags.set) {
    throw new InputError({
      cause: '--recipe and --set require --gold, because they configure how it is read',
      remedy: REMEDY,
    });
  }
  const directories = systems.filter((path) => existsSync(join(path, FILES.run)));
  if (directories.length === 0) {
    throw new InputError({
      cause: 'neither path is a run directory, which would name its data',
      remedy: REMEDY,
    });
  }
  const split = flags.split ?? 'test';
  return findRunGold(directories, {
    split,
    signal: context.signal,
    overrides: getIngestOverrides(flags),
    load: (data, settings) => loadScoredGold(data, settings, split, context),
  });
}
