/** Reads the directory that ingest writes: `manifest.json` and `SPLIT/*.arrow`. */
import { join } from 'node:path';

import { z } from 'zod';

import { readArrowFiles } from './arrow-file.js';
import { type Dialog, dialogTable, type Split, SPLITS } from './dialog.js';
import { readJsonFile } from './json-file.js';
import type { Source } from './source.js';
import type { Batch } from './table.js';

export const MANIFEST_FILE = 'manifest.json';

const splitEntrySchema = z.object({
  dialogs: z.int(),
  rounds: z.int(),
  labelledRounds: z.int(),
  /** Paths relative to the corpus directory, in read order. */
  files: z.array(z.string().regex(/^(train|dev|test)\/[\w-]+\.arrow$/)),
});
export type SplitEntry = z.infer<typeof splitEntrySchema>;

/** The manifest keys that corpus readers require. Ingest adds keys that describe its sources. */
const manifestSchema = z.looseObject({
  formatVersion: z.int(),
  /** Contains only non-empty splits. */
  splits: z.partialRecord(z.enum(SPLITS), splitEntrySchema),
  /** False when the input declared no splits, so they were assigned by hashing the dialog id. */
  splitsDeclared: z.boolean(),
});
export type Manifest = z.infer<typeof manifestSchema>;

export interface Corpus {
  readonly manifest: Manifest;
  /** Streams the dialogs of `split`, or of all splits. An absent split is an empty stream. */
  dialogs(split?: Split): Source<Batch<Dialog>>;
}

export async function openCorpus(directory: string): Promise<Corpus> {
  const manifest = await readJsonFile(
    join(directory, MANIFEST_FILE),
    manifestSchema,
    'Specify a directory that `slotflow ingest` wrote.',
  );
  const getSplitFiles = (split: Split): string[] =>
    manifest.splits[split]?.files.map((file) => join(directory, file)) ?? [];
  return {
    manifest,
    dialogs: (split) =>
      readArrowFiles((split ? [split] : SPLITS).flatMap(getSplitFiles), dialogTable),
  };
}
