import { mkdir, mkdtempDisposable } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';

import { createSource, escapeUnprintable, InputError, type Split } from '@slotflow/core';
import { readModel } from '@slotflow/models';
import {
  checkOutputFile,
  createDiskFullHandler,
  ReadOnlyCacheError,
  recordOutputFile,
  scanDirectory,
  withScratchDirectory,
} from '@slotflow/runner';
import { LeastConfident } from '@slotflow/track';

import { type Context, withContext } from '../context.js';
import type { RecipeFlags } from '../flags.js';
import { streamDialogs } from '../reading.js';
import { loadReadingRecipe } from '../recipe/reading-recipe.js';
import { resolveInRunDirectory } from '../run-directory.js';
import { FILES } from '../stages/files.js';
import { predictToFile } from '../stages/predict-to-file.js';
import { createStageKey } from '../stages/stage-key.js';
import { formatColumns, formatPercent, printLines } from '../summary.js';

interface PredictFlags extends RecipeFlags {
  readonly model: string;
  readonly data: string[];
  readonly out: string;
  readonly split?: Split;
  readonly acts?: true;
  readonly confidence?: true;
  readonly leastConfident?: number;
}

/**
 * Calls `callback` with a shard directory in the cache, so that a failed command can resume. If the
 * cache is read-only, uses a temporary directory next to `out`.
 */
async function withShardDirectory<T>(
  model: string,
  { data, out, split, acts, confidence, leastConfident }: PredictFlags,
  context: Context,
  callback: (scratch: string) => Promise<T>,
): Promise<T> {
  // Validates the model here, so that an error is reported once and not by every task.
  await readModel(model);
  const inputs = [
    (await scanDirectory(model)).files,
    acts,
    confidence ?? leastConfident,
    data.map((path) => resolve(path)),
    split,
  ];
  try {
    return await withScratchDirectory(
      createStageKey('predict', ['track'], inputs),
      context,
      callback,
    );
  } catch (error) {
    if (!(error instanceof ReadOnlyCacheError)) throw error;
    const outputDirectory = dirname(resolve(out));
    await mkdir(outputDirectory, { recursive: true });
    await using scratch = await mkdtempDisposable(join(outputDirectory, '.slotflow-shards-'));
    return await callback(scratch.path);
  }
}

export function runPredictCommand(flags: PredictFlags): Promise<void> {
  const { data, out, split, acts, shards, device, leastConfident } = flags;
  const confidence = flags.confidence ?? leastConfident !== undefined;
  const leastConfidentDialogs = new LeastConfident(leastConfident ?? 0);
  // With `shards`, only the worker machines need the device.
  return withContext({ ...flags, device: shards ? undefined : device }, async (baseContext) => {
    const context = { ...baseContext, device };
    await checkOutputFile(out);
    const { ingest } = await loadReadingRecipe(flags);
    const inputDialogs = await streamDialogs(data, { ...ingest, split }, context);
    // Thrown inside the stream, so that an empty file never replaces an existing output.
    const dialogs = createSource(async function* (options) {
      let isEmpty = true;
      for await (const batch of inputDialogs.open(options)) {
        isEmpty = false;
        yield batch;
      }
      if (!isEmpty) return;
      throw new InputError({
        file: data.join(', '),
        cause: `it has no ${split} split`,
        remedy: 'Choose another --split, or leave it out.',
      });
    });
    const model = resolveInRunDirectory(flags.model, FILES.model);
    const writeOutput = (scratch?: string): ReturnType<typeof predictToFile> =>
      predictToFile(
        {
          model,
          dialogs,
          file: out,
          acts,
          confidence,
          scratch,
          onPrediction: (prediction) => leastConfidentDialogs.add(prediction),
          onComplete: (partialFile) => recordOutputFile(out, partialFile),
        },
        context,
      );
    const writtenCounts = await (shards
      ? withShardDirectory(model, flags, context, writeOutput)
      : writeOutput().catch(createDiskFullHandler(out)));
    context.reporter.finish();
    printLines(`Wrote ${out}: ${writtenCounts.dialogs} dialogs, ${writtenCounts.rounds} rounds`);
    const rows = leastConfidentDialogs
      .getDialogs()
      .map((prediction) => [
        escapeUnprintable(prediction.id),
        prediction.round,
        formatPercent(prediction.confidence),
      ]);
    if (rows.length > 0)
      printLines('', ...formatColumns([['Least confident', 'Round', 'Confidence'], ...rows]));
  });
}
