import { join } from 'node:path';

import type { Split } from '@slotflow/core';
import { type HashedDirectory, runCachedStage, selectFiles } from '@slotflow/runner';

import type { Context } from '../context.js';
import { FILES } from './files.js';
import { predictToFile } from './predict-to-file.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';

/** Returns a directory with `predictions.json`, for one split. */
export function runPredictStage(
  splits: Splits,
  split: Split,
  trained: HashedDirectory,
  context: Context,
): Promise<HashedDirectory> {
  const name = `predict ${split}`;
  const inputs = [selectFiles(trained, FILES.model).files, split, splits.getDigests(split)];
  return runCachedStage(
    createStageKey(name, ['track'], inputs),
    context,
    async ({ out, scratch }) => {
      let done = 0;
      await predictToFile(
        {
          model: join(trained.path, FILES.model),
          dialogs: splits.readDialogs(split),
          file: join(out, FILES.predictions),
          allowOracle: true,
          scratch,
          // Calibration is measured on dev only. The published test file contains only
          // states.
          confidence: split === 'dev',
          onPrediction: ({ rounds }) =>
            context.reporter.progress(name, (done += rounds.length), splits.getRoundCount(split)),
        },
        context,
      );
    },
  );
}
