/** Connects a stored model to the behavioral checks of the evaluate package. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { dialogTable, predictionTable, writeJsonFile } from '@slotflow/core';
import { checkGeneratedCases, type CheckResult, type PredictFunction } from '@slotflow/evaluate';
import type { ModelSpec } from '@slotflow/models';
import { type HashedDirectory, runCachedStage, selectFiles } from '@slotflow/runner';
import { loadModel, predictDialogs } from '@slotflow/track';

import type { Context } from '../context.js';
import { FILES } from './files.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';

/** `edc` and `svt` are much slower per round, so a run uses fewer and shorter cases for them. */
const REDUCED_CHECKS = { casesPerKind: 2, maxContextRounds: 2 };

export async function checkModel(
  modelDirectory: string,
  { device, reporter, signal }: Context,
  check: (spec: ModelSpec, predict: PredictFunction) => Promise<CheckResult>,
): Promise<CheckResult> {
  const model = await loadModel(modelDirectory, { device, onNote: reporter.status });
  try {
    return await check(model.spec, (dialogs) => {
      const batches = predictDialogs(dialogTable.batches(dialogs), model, { confidence: true });
      return Array.fromAsync(predictionTable.rows(batches).open({ signal }));
    });
  } finally {
    model.session.close();
  }
}

/** Runs the behavioral checks of `slotflow run`, with dev dialogs as the context of each case. */
export async function runCheckStage(
  splits: Splits,
  trained: HashedDirectory,
  context: Context,
): Promise<CheckResult> {
  const inputs = [selectFiles(trained, FILES.model).files, splits.getDigests('dev')];
  const key = createStageKey('check', ['track', 'evaluate'], inputs);
  const { path } = await runCachedStage(key, context, async ({ out }) => {
    const result = await checkModel(join(trained.path, FILES.model), context, (spec, predict) =>
      checkGeneratedCases(spec.ontology, predict, {
        contexts: dialogTable.rows(splits.readDialogs('dev')),
        ...(spec.tracker !== 'onepass' && REDUCED_CHECKS),
      }),
    );
    await writeJsonFile(join(out, FILES.checks), result);
  });
  return JSON.parse(await readFile(join(path, FILES.checks), 'utf8')) as CheckResult;
}
