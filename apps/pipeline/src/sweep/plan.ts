/** Expands a sweep grid into runs, and validates every recipe and path before any run starts. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { InputError } from '@slotflow/core';
import {
  digestBuild,
  digestFile,
  scanDirectory,
  type SweepCell,
  type SweepGrid,
  type Task,
} from '@slotflow/runner';

import type { Context } from '../context.js';
import { resolveLocalPaths } from '../reading.js';
import { BUILT_IN_RECIPES } from '../recipe/built-in.js';
import { loadRecipe, resolveCorpus } from '../recipe/load.js';
import { digestInputs } from '../stages/ingest.js';
import type { RunInput } from './run-task.js';

export interface PlannedRun extends Task<RunInput> {
  readonly cell: SweepCell;
  readonly seed: number;
}

/** Collects the existing absolute paths in `setting`, such as a loaded recipe's gold and models. */
function findPaths(setting: unknown): string[] {
  if (typeof setting === 'string')
    return isAbsolute(setting) && existsSync(setting) ? [setting] : [];
  return typeof setting === 'object' && setting ? Object.values(setting).flatMap(findPaths) : [];
}

async function digestPath(path: string): Promise<unknown> {
  return statSync(path).isDirectory() ? (await scanDirectory(path)).files : digestFile(path);
}

export async function planRuns(
  file: string,
  { cells, seeds, test }: SweepGrid,
  context: Context,
): Promise<PlannedRun[]> {
  const codeDigest = digestBuild(fileURLToPath(new URL('..', import.meta.url)));
  const directory = dirname(file);
  const resolveCorpusName = (name: string): string => resolveCorpus(directory, name);
  const digests = new Map<string, unknown>();
  async function digestMemoized<T>(
    input: T,
    computeDigest: (input: T) => Promise<unknown>,
  ): Promise<unknown> {
    const id = JSON.stringify(input);
    if (!digests.has(id)) digests.set(id, await computeDigest(input));
    return digests.get(id);
  }
  const varyingAxes = Object.keys(cells[0]!.labels).filter((axis) =>
    cells.some(({ labels }) => labels[axis] !== cells[0]!.labels[axis]),
  );

  const runs: PlannedRun[] = [];
  for (const cell of cells) {
    context.signal.throwIfAborted();
    const flags = {
      recipe: BUILT_IN_RECIPES.has(cell.recipe) ? cell.recipe : resolve(directory, cell.recipe),
      set: [...cell.set],
      // Downloaded here, as cluster nodes often have no network access.
      data: cell.data && (await resolveLocalPaths(cell.data.map(resolveCorpusName), context)),
      device: context.device,
      ...(test ? {} : { devOnly: true as const }),
    };
    const recipe = await loadRecipe(flags).catch((error: unknown) => {
      if (!(error instanceof InputError && error.problem.file === '--set')) throw error;
      throw new InputError({ ...error.problem, file });
    });
    for (const { split, gold = [], variants = [] } of recipe.evaluate ?? [])
      if (test || split === 'dev') await resolveLocalPaths([gold, variants].flat(), context);
    const inputDigestList = [
      flags.data && (await digestMemoized(flags.data, digestInputs)),
    ] as unknown[];
    for (const path of findPaths(recipe))
      inputDigestList.push(await digestMemoized(path, digestPath));
    for (const seed of seeds.map((gridSeed) => gridSeed ?? recipe.seed)) {
      runs.push({
        cell,
        seed,
        label: [...varyingAxes.map((axis) => basename(cell.labels[axis]!)), `seed ${seed}`].join(
          ', ',
        ),
        key: [codeDigest, cell.labels, { ...recipe, seed }, inputDigestList, test],
        input: { ...flags, seed },
      });
    }
  }
  return runs;
}
