/** Finds the gold that several runs were scored against, from the data that their run.json names. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

import {
  type Batch,
  type Dialog,
  InputError,
  readJsonFile,
  type Source,
  type Split,
} from '@slotflow/core';
import type { IngestSettingsInput } from '@slotflow/ingest';
import { z } from 'zod';

import { digestGold } from './gold-digest.js';

export interface RunGoldOptions<Loaded> {
  readonly split: Split;
  /** Settings that replace those of each run's recipe. */
  readonly overrides?: IngestSettingsInput;
  /** Reads `split` of one run's data. */
  readonly load: (data: readonly string[], settings: IngestSettingsInput) => Promise<Loaded>;
  readonly signal?: AbortSignal;
}

interface RunRecord {
  readonly directory: string;
  readonly data: string[];
  readonly inputs: Record<string, string>;
  readonly testGoldDigest?: string | undefined;
  readonly recipe: { readonly ingest: IngestSettingsInput };
}

const REMEDY = 'Name the gold with option `gold`.';

async function readRunRecord(directory: string): Promise<RunRecord> {
  const { ingestSettingsSchema } = await import('@slotflow/ingest');
  const runSchema = z.object({
    data: z.array(z.string()),
    inputs: z.record(z.string(), z.string()),
    testGoldDigest: z.string().optional(),
    recipe: z.object({ ingest: ingestSettingsSchema }),
  });
  return { directory, ...(await readJsonFile(join(directory, 'run.json'), runSchema, REMEDY)) };
}

/**
 * Whether two runs read different file contents at the same paths, so that one version was
 * overwritten.
 */
function wasDataOverwritten(a: RunRecord, b: RunRecord): boolean {
  return isDeepStrictEqual(a.data, b.data) && !isDeepStrictEqual(a.inputs, b.inputs);
}

/** Returns the result of `load` for the runs' common gold. It throws an InputError if they have none. */
export async function findRunGold<Loaded extends { readonly gold: Source<Batch<Dialog>> }>(
  directories: readonly string[],
  { split, overrides = {}, load, signal }: RunGoldOptions<Loaded>,
): Promise<Loaded> {
  const runs = await Promise.all(directories.map(readRunRecord));
  const names = runs
    .map(({ directory, data }) => `${directory} (${data.join(', ')})`)
    .join(' and ');
  const createError = (cause: string): InputError => new InputError({ cause, remedy: REMEDY });
  const differentGold = `${names} have different gold in the ${split} split`;

  // A recorded digest is valid only for the test split under the run's recorded ingest settings.
  const usesRecordedSettings = split === 'test' && Object.keys(overrides).length === 0;
  const recordedDigests = new Set(
    runs.map((run) => (usesRecordedSettings ? run.testGoldDigest : undefined)),
  );
  const isRecorded = !recordedDigests.has(undefined);
  if (isRecorded && recordedDigests.size > 1) throw createError(differentGold);
  if (!isRecorded && wasDataOverwritten(runs[0]!, runs.at(-1)!)) {
    throw createError(`the data changed between ${names}, so their gold may differ`);
  }

  const goldByDigest = new Map<string, Loaded>();
  for (const { directory, data, recipe } of runs) {
    if (!data.every(existsSync)) {
      if (isRecorded) continue;
      throw createError(`the data of ${directory} is no longer at ${data.join(', ')}`);
    }
    const candidate = await load(data, { ...recipe.ingest, ...overrides });
    const digest = await digestGold(candidate.gold, signal);
    if (isRecorded && recordedDigests.has(digest)) return candidate;
    goldByDigest.set(digest, candidate);
  }
  if (isRecorded)
    throw createError(`the test gold of ${names} has been moved or changed since the run`);
  if (goldByDigest.size > 1) throw createError(differentGold);
  return goldByDigest.values().next().value!;
}
