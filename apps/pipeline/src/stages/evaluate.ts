import { join } from 'node:path';

import {
  type Batch,
  type Dialog,
  dialogTable,
  InputError,
  type Source,
  type Split,
} from '@slotflow/core';
import {
  evaluateRun,
  loadScoreOptions,
  type NamedEvaluation,
  type PlannedEvaluation,
  readPredictions,
} from '@slotflow/evaluate';
import { findDuplicateIds, selectGoldSplit } from '@slotflow/ingest';
import { createSeenInTrainPredicate, type Ontology } from '@slotflow/label';
import type { HashedDirectory } from '@slotflow/runner';

import type { Context } from '../context.js';
import { loadGold } from '../gold.js';
import type { EvaluationEntry, Recipe } from '../recipe/schema.js';
import { FILES } from './files.js';
import type { Splits } from './splits.js';

/** Gold with no declared splits is split by hash if the data was, and is otherwise used in full. */
async function loadExternalGold(
  path: string,
  split: Split,
  splits: Splits,
  { ingest }: Recipe,
  context: Context,
): Promise<Source<Batch<Dialog>>> {
  const gold = await loadGold(
    [path],
    { ...ingest, format: undefined, asSplit: undefined },
    context,
  );
  const isSplitByHash = !splits.declared && gold.dialogs.some((dialog) => dialog.split === split);
  return selectGoldSplit(gold, gold.splitsDeclared || isSplitByHash ? split : undefined);
}

/** Selects the evaluations and loads external gold, so that input errors precede training. */
export async function planEvaluations(
  splits: Splits,
  recipe: Recipe,
  devOnly: boolean,
  context: Context,
): Promise<PlannedEvaluation[]> {
  const createStrictEntry = (split: Split): EvaluationEntry => ({
    name: split,
    split,
    protocol: 'strict',
  });
  let entries = recipe.evaluate ?? [
    createStrictEntry('dev'),
    ...(splits.isLabelled('test') ? [createStrictEntry('test')] : []),
  ];
  if (!recipe.evaluate && !devOnly && !splits.isLabelled('test')) {
    context.reporter.note('The data has no labelled test split, so dev alone is scored.');
  }
  if (devOnly) entries = entries.filter(({ split }) => split === 'dev');
  const planned: PlannedEvaluation[] = [];
  for (const entry of entries.length > 0 ? entries : [createStrictEntry('dev')]) {
    const { name, split, gold } = entry;
    if (gold ? !splits.present.includes(split) : !splits.isLabelled(split)) {
      throw new InputError({
        file: splits.origin,
        cause: `the recipe's evaluation "${name}" needs a labelled ${split} split, and the data has none`,
        remedy: 'Add one, or take the entry out of `evaluate`.',
      });
    }
    planned.push({
      name,
      split,
      gold: gold
        ? await loadExternalGold(gold, split, splits, recipe, context)
        : splits.readDialogs(split),
      options: await loadScoreOptions(entry),
    });
  }
  return planned;
}

/**
 * Scores each evaluation with the model's `caveats`. It is not cached, because scoring takes about
 * as long as verifying a cache entry.
 */
export async function runEvaluateStage(
  splits: Splits,
  planned: readonly PlannedEvaluation[],
  predictions: ReadonlyMap<Split, HashedDirectory>,
  { ontology, caveats }: { ontology: Ontology; caveats: readonly string[] },
  { signal, stages }: Context,
): Promise<NamedEvaluation[]> {
  const startTime = performance.now();
  const duplicateIds = await findDuplicateIds((split) =>
    splits.present.includes(split)
      ? dialogTable.rows(splits.readDialogs(split)).open({ signal })
      : [],
  );
  const evaluations = await evaluateRun(
    planned,
    (split) => readPredictions(join(predictions.get(split)!.path, FILES.predictions)),
    {
      trainSlots: ontology.slots,
      isSeen: createSeenInTrainPredicate(ontology),
      duplicateIds,
      caveats,
      signal,
    },
  );
  stages.push({ name: 'evaluate', seconds: (performance.now() - startTime) / 1000, cached: false });
  return evaluations;
}
