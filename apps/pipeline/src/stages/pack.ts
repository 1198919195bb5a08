import { join } from 'node:path';

import { type Batch, readJsonFile, type Source, type Split, SPLITS } from '@slotflow/core';
import { type LabelledDialog, type Ontology, readLabelled, readOntology } from '@slotflow/label';
import { TRACKERS } from '@slotflow/models';
import { formatPackNotes, readPackCounts, writePackFiles } from '@slotflow/pack';
import {
  digestFilesOnce,
  type HashedDirectory,
  runCachedStage,
  selectFiles,
} from '@slotflow/runner';

import { withAbortSignal } from '../abort-signal.js';
import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import { FILES, LABEL_FILES } from './files.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';

/** Returns the digests of the recipe's pretrained files, downloading them if necessary. */
export async function hashPretrainedFiles(
  { tracker, pack }: Recipe,
  context: Context,
): Promise<string[]> {
  const { reporter, signal } = context;
  const files = await TRACKERS[tracker].resolveFiles?.(pack, { onNote: reporter.status, signal });
  return digestFilesOnce(files ?? [], context);
}

export function readPacking({ path }: HashedDirectory, { tracker }: Recipe): Promise<unknown> {
  return readJsonFile(
    join(path, FILES.packing),
    TRACKERS[tracker].packingSchema,
    'Name a directory that `slotflow pack` wrote.',
  );
}

export function fitTracker(
  splits: Splits,
  readLabelledSplit: (split: Split) => Source<Batch<LabelledDialog>>,
  { ontology, recipe }: { ontology: Ontology; recipe: Recipe },
  { signal }: Context,
): Promise<unknown> {
  const readSplit = (split: Split): Source<Batch<LabelledDialog>> =>
    withAbortSignal(readLabelledSplit(split), signal);
  const heldOut = splits.present
    .filter((split) => split !== 'train')
    .map((split) => [split, readSplit(split)] as const);
  return TRACKERS[recipe.tracker].fit(
    readSplit('train'),
    ontology,
    recipe.pack,
    Object.fromEntries(heldOut),
  );
}

export async function runPackStage(
  splits: Splits,
  labels: HashedDirectory,
  recipe: Recipe,
  context: Context,
): Promise<HashedDirectory> {
  const { reporter, signal } = context;
  const ontology = await readOntology(labels.path);
  const tracker = TRACKERS[recipe.tracker];
  const readLabelledSplit = (split: Split): Source<Batch<LabelledDialog>> =>
    readLabelled(labels.path, split);
  const pretrainedDigests = await hashPretrainedFiles(recipe, context);
  const inputs = [
    recipe.tracker,
    recipe.pack,
    pretrainedDigests,
    selectFiles(labels, ...LABEL_FILES).files,
  ];

  const packs = await runCachedStage(
    createStageKey('pack', ['models'], inputs),
    context,
    async ({ out }) => {
      const packing = await fitTracker(splits, readLabelledSplit, { ontology, recipe }, context);
      const total = SPLITS.reduce((sum, split) => sum + splits.getRoundCount(split), 0);
      await writePackFiles(
        out,
        (split) => tracker.pack(readLabelledSplit(split), { ontology, packing }),
        {
          packing,
          splits: splits.present,
          signal,
          onProgress: (done) => reporter.progress('pack', done, total),
        },
      );
    },
  );

  for (const note of tracker.getNotes?.(await readPacking(packs, recipe), recipe.pack, ontology) ??
    [])
    reporter.note(note);
  for (const note of formatPackNotes(await readPackCounts(packs.path))) reporter.note(note);
  return packs;
}
