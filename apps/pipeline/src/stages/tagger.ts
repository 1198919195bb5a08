import { join } from 'node:path';

import { readOntology } from '@slotflow/label';
import { resolveBertFiles, saveTagger } from '@slotflow/models';
import { digestFilesOnce, type HashedDirectory, runCachedStage } from '@slotflow/runner';
import { trainTagger } from '@slotflow/train';

import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import { FILES } from './files.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';
import { createTrainingProgressHandler } from './training-progress.js';

/** Trains W2NER. It is cached separately, so that a new test split or sampling rule reuses it. */
export async function runTaggerStage(
  splits: Splits,
  ontologyOutput: HashedDirectory,
  { label, seed }: Recipe,
  context: Context,
): Promise<HashedDirectory> {
  const { reporter, signal, device } = context;
  const { w2ner } = label;
  const files = await resolveBertFiles(w2ner.encoder, { onNote: reporter.status, signal });
  const inputs = [
    ontologyOutput.files,
    w2ner,
    seed,
    await digestFilesOnce(files, context),
    splits.getDigests('train', 'dev'),
  ];
  return runCachedStage(
    createStageKey('tagger', ['train'], inputs),
    context,
    async ({ out, scratch }) => {
      const { tagger } = await trainTagger(splits.readDialogs('train'), {
        ontology: await readOntology(ontologyOutput.path),
        dev: splits.readDialogs('dev'),
        settings: w2ner,
        seed,
        checkpoint: join(scratch, FILES.checkpoint),
        signal,
        device,
        onNote: reporter.status,
        onProgress: createTrainingProgressHandler('tagger', reporter),
      });
      await saveTagger(out, tagger);
    },
  );
}
