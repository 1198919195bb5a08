/** The files that `slotflow label` writes: the ontology, the labelled dialogs, their exports and scores. */
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

import {
  type Batch,
  createSource,
  getRounds,
  mapStage,
  readArrowFiles,
  readJsonFile,
  type Source,
  type Split,
  writeArrowFile,
  writeJsonFile,
} from '@slotflow/core';
import { z } from 'zod';

import { toConll, toSpanLines } from './exports.js';
import { type LabelledDialog, labelledTable } from './labelled-dialog.js';
import { storedOntologySchema } from './migrate-ontology.js';
import type { Ontology } from './ontology.js';
import {
  measureValueCoverage,
  type MentionScores,
  scoreMentions,
  type ValueCoverage,
} from './score-labels.js';

export const LABEL_PATHS = {
  ontology: 'ontology.json',
  labelled: 'labelled',
  labelScores: 'labelled/scores.json',
} as const;

const EXPORTS = { conll: toConll, jsonl: toSpanLines };

/**
 * The contents of labelled/scores.json. The tagger is not scored on train, on which it was fitted.
 */
export type LabelScores = Partial<
  Record<Split, { coverage: ValueCoverage } & Partial<MentionScores>>
>;

export interface LabelFilesOptions {
  readonly ontology: Ontology;
  readonly splits: readonly Split[];
  readonly signal?: AbortSignal;
  /** Receives the number of rounds written so far. */
  readonly onProgress?: (roundCount: number) => void;
}

function getSplitPath(directory: string, split: Split, extension = 'arrow'): string {
  return join(directory, LABEL_PATHS.labelled, `${split}.${extension}`);
}

export function readOntology(directory: string): Promise<Ontology> {
  return readJsonFile(
    join(directory, LABEL_PATHS.ontology),
    storedOntologySchema,
    'Name a directory that `slotflow label` wrote.',
  );
}

export function readLabelled(directory: string, split: Split): Source<Batch<LabelledDialog>> {
  return readArrowFiles([getSplitPath(directory, split)], labelledTable);
}

export function readLabelScores(directory: string): Promise<LabelScores> {
  return readJsonFile(
    join(directory, LABEL_PATHS.labelScores),
    z.custom<LabelScores>(),
    'Run `slotflow label` again.',
  );
}

/** Writes ontology.json and labelled/ into `directory`. Each split's source is read once. */
export async function writeLabelFiles(
  directory: string,
  getLabelled: (split: Split) => Source<Batch<LabelledDialog>>,
  { ontology, splits, signal, onProgress }: LabelFilesOptions,
): Promise<void> {
  await writeJsonFile(join(directory, LABEL_PATHS.ontology), ontology);
  let roundCount = 0;
  const reportProgress = mapStage((batch: Batch<LabelledDialog>) => {
    onProgress?.((roundCount += labelledTable.toRows(batch).flatMap(getRounds).length));
    return batch;
  });
  const scores: LabelScores = {};
  for (const split of splits) {
    await writeArrowFile(
      getSplitPath(directory, split),
      labelledTable,
      reportProgress(getLabelled(split)).open({ signal }),
    );
    const labelled = createSource(() => readLabelled(directory, split).open({ signal }));
    for (const [extension, format] of Object.entries(EXPORTS)) {
      await pipeline(
        async function* () {
          for await (const batch of labelled)
            yield labelledTable.toRows(batch).map(format).join('');
        },
        createWriteStream(getSplitPath(directory, split, extension)),
      );
    }
    scores[split] = {
      coverage: await measureValueCoverage(labelled),
      ...(split !== 'train' && (await scoreMentions(labelled, ontology))),
    };
  }
  await writeJsonFile(join(directory, LABEL_PATHS.labelScores), scores);
}
