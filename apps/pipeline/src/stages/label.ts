import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';

import {
  type Batch,
  concatSources,
  createSource,
  type Dialog,
  type Source,
  type Split,
  SPLITS,
  type Stage,
} from '@slotflow/core';
import {
  labelDialogs,
  type LabelledDialog,
  labelledTable,
  readOntology,
  writeLabelFiles,
} from '@slotflow/label';
import { loadTagger } from '@slotflow/models';
import {
  type HashedDirectory,
  mapInShards,
  mapShard,
  runCachedStage,
  type Shard,
} from '@slotflow/runner';

import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';
import { runTaggerStage } from './tagger.js';

interface LabellerSettings
  extends Pick<Recipe['label'], 'tagger' | 'sampling'>, Pick<Context, 'device'> {
  readonly ontologyDirectory: string;
  /** Undefined unless a tagger was trained. */
  readonly taggerDirectory: string | undefined;
}

async function withLabeller(
  { ontologyDirectory, taggerDirectory, tagger, sampling, device }: LabellerSettings,
  { reporter }: Context,
  callback: (label: Stage<Batch<Dialog>, Batch<LabelledDialog>>) => Promise<void>,
): Promise<void> {
  const ontology = await readOntology(ontologyDirectory);
  const w2ner = taggerDirectory
    ? await loadTagger(taggerDirectory, { device, onNote: reporter.status })
    : undefined;
  try {
    await callback((dialogs) =>
      labelDialogs(dialogs, { ontology, sampling, tagger: w2ner ?? tagger }),
    );
  } finally {
    w2ner?.close();
  }
}

export function runLabelTask(
  shard: Shard<LabellerSettings>,
  out: string,
  context: Context,
): Promise<void> {
  return withLabeller(shard.settings, context, (label) =>
    mapShard(shard, label, { table: labelledTable, out, signal: context.signal }),
  );
}

/** Yields the batches of `split`. Each batch in `batches` must contain a single split. */
function filterBatchesBySplit(
  batches: Source<Batch<LabelledDialog>>,
  split: Split,
): Source<Batch<LabelledDialog>> {
  return createSource(async function* (options) {
    for await (const batch of batches.open(options))
      if (batch.getChild('split')!.get(0) === split) yield batch;
  });
}

export async function runLabelStage(
  splits: Splits,
  ontologyOutput: HashedDirectory,
  recipe: Recipe,
  context: Context,
): Promise<HashedDirectory> {
  const { reporter, signal, device } = context;
  const { tagger: name, sampling } = recipe.label;
  const taggerOutput =
    name === 'w2ner' ? await runTaggerStage(splits, ontologyOutput, recipe, context) : undefined;
  const inputs = [
    ontologyOutput.files,
    name,
    sampling,
    taggerOutput?.files,
    splits.getDigests(...splits.present),
  ];
  const packages = [taggerOutput ? 'models' : 'label'];
  return runCachedStage(
    createStageKey('label', packages, inputs),
    context,
    async ({ out, scratch }) => {
      const ontology = await readOntology(ontologyOutput.path);
      for (const file of Object.keys(taggerOutput?.files ?? {}))
        await copyFile(join(taggerOutput!.path, file), join(out, file));

      const total = SPLITS.reduce((sum, split) => sum + splits.getRoundCount(split), 0);
      const writeLabels = (
        getLabelled: (split: Split) => Source<Batch<LabelledDialog>>,
      ): Promise<void> =>
        writeLabelFiles(out, getLabelled, {
          ontology,
          splits: splits.present,
          signal,
          onProgress: (done) => reporter.progress('label', done, total),
        });

      const settings = {
        ontologyDirectory: ontologyOutput.path,
        taggerDirectory: taggerOutput?.path,
        tagger: name,
        sampling,
        device,
      };
      const shardCount = context.execution.shards;
      if (shardCount) {
        const usesGpu = device === 'gpu' && name === 'w2ner';
        const dialogs = concatSources(splits.present.map((split) => splits.readDialogs(split)));
        const stage = { name: 'label', kind: 'label', table: labelledTable } as const;
        const batches = await mapInShards(
          dialogs,
          { ...stage, shardCount, usesGpu, settings, scratch },
          context,
        );
        await writeLabels((split) => filterBatchesBySplit(batches, split));
      } else {
        await withLabeller(settings, context, (label) =>
          writeLabels((split) => label(splits.readDialogs(split))),
        );
      }
    },
  );
}
