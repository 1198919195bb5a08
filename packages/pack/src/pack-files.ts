/** The files that `slotflow pack` writes: the packing, each split's batches, and their counts. */
import { join } from 'node:path';

import {
  type Batch,
  mapStage,
  readJsonFile,
  type Source,
  type Split,
  writeArrowFile,
  writeJsonFile,
} from '@slotflow/core';
import { z } from 'zod';

import { type PackCounts, type PackedBatch, packedTable } from './packed-batch.js';

export const PACK_PATHS = {
  packing: 'tokenizer.json',
  packs: 'packs',
  counts: 'packs/counts.json',
} as const;

type SplitCounts = Record<keyof PackCounts | 'batches', number>;

/** The contents of packs/counts.json. */
export type PackCountsBySplit = Partial<Record<Split, SplitCounts>>;

export interface PackFilesOptions {
  /** The result of the tracker's fit step, such as `fitPacking`. */
  readonly packing: unknown;
  readonly splits: readonly Split[];
  readonly signal?: AbortSignal;
  /** Receives the number of rounds written so far. */
  readonly onProgress?: (roundCount: number) => void;
}

/** Returns the path of the batch file of `split`, relative to the output directory. */
export function getPackPath(split: Split): string {
  return `${PACK_PATHS.packs}/${split}.arrow`;
}

/** Writes tokenizer.json and packs/ into `directory`. */
export async function writePackFiles(
  directory: string,
  getBatches: (split: Split) => Source<Batch<PackedBatch>>,
  { packing, splits, signal, onProgress }: PackFilesOptions,
): Promise<void> {
  await writeJsonFile(join(directory, PACK_PATHS.packing), packing);
  const counts: PackCountsBySplit = {};
  let roundCount = 0;
  for (const split of splits) {
    const sums = (counts[split] = {
      batches: 0,
      rounds: 0,
      tokens: 0,
      padding: 0,
      cutUtterances: 0,
      targets: 0,
      unreachable: 0,
    });
    const countBatches = mapStage((batch: Batch<PackedBatch>) => {
      const row = { ...packedTable.toRows(batch)[0]!, batches: 1 };
      for (const name of Object.keys(sums) as (keyof SplitCounts)[]) sums[name] += row[name];
      onProgress?.((roundCount += row.rounds));
      return batch;
    });
    await writeArrowFile(
      join(directory, getPackPath(split)),
      packedTable,
      countBatches(getBatches(split)).open({ signal }),
    );
  }
  await writeJsonFile(join(directory, PACK_PATHS.counts), counts);
}

export function readPackCounts(directory: string): Promise<PackCountsBySplit> {
  return readJsonFile(
    join(directory, PACK_PATHS.counts),
    z.record(z.string(), z.custom<SplitCounts>()),
    'Name a directory that `slotflow pack` wrote.',
  );
}

/**
 * Formats a note for the unreachable train targets and a note for the truncated utterances, each
 * only if its count is nonzero.
 */
export function formatPackNotes(counts: PackCountsBySplit): string[] {
  const notes: string[] = [];
  const { targets = 0, unreachable = 0 } = counts.train ?? {};
  if (unreachable > 0) {
    notes.push(
      `${unreachable} of ${targets + unreachable} train targets are beyond the tracker's reach (values that it can neither copy nor choose, or that are too long), and are left out of the loss.`,
    );
  }
  const truncatedCount = Object.values(counts).reduce(
    (sum, { cutUtterances }) => sum + cutUtterances,
    0,
  );
  if (truncatedCount > 0) {
    notes.push(
      `${truncatedCount} utterances are too long to train on whole, so training reads only their start and end. Prediction reads all of them.`,
    );
  }
  return notes;
}
