import {
  type Batch,
  createSource,
  type Dialog,
  mapStage,
  type Prediction,
  predictionTable,
  type Source,
  type Stage,
} from '@slotflow/core';
import { mapInShards, mapShard, type Shard } from '@slotflow/runner';
import { loadModel, predictDialogs, writePredictions } from '@slotflow/track';

import type { Context } from '../context.js';
import type { RecipeFlags } from '../flags.js';
import { startRuntime } from '../runtime.js';

interface PredictSettings extends Pick<RecipeFlags, 'device'> {
  /** A model directory. */
  readonly model: string;
  readonly acts?: boolean;
  readonly confidence?: boolean;
  readonly allowOracle?: boolean;
}

interface PredictToFileOptions extends Omit<PredictSettings, 'device'> {
  readonly dialogs: Source<Batch<Dialog>>;
  readonly file: string;
  /** Called with each prediction before it is written. */
  readonly onPrediction?: (prediction: Prediction) => void;
  /** Called with the complete temporary file before it is renamed. */
  readonly onComplete?: (partial: string) => Promise<void>;
  /** The directory for shard files, used only with `--shards`. */
  readonly scratch?: string | undefined;
}

async function withPredictor<T>(
  { model: directory, acts, confidence, allowOracle, device }: PredictSettings,
  { reporter }: Context,
  callback: (predict: Stage<Batch<Dialog>, Batch<Prediction>>) => Promise<T>,
): Promise<T> {
  // Loads the model first, so that an invalid directory is reported before TensorFlow setup.
  const model = await loadModel(directory, { device, onNote: reporter.status, allowOracle });
  try {
    await startRuntime({ device, reporter });
    return await callback((dialogs) => predictDialogs(dialogs, model, { acts, confidence }));
  } finally {
    model.session.close();
  }
}

export function runPredictTask(
  shard: Shard<PredictSettings>,
  out: string,
  context: Context,
): Promise<void> {
  return withPredictor(shard.settings, context, (predict) =>
    mapShard(shard, predict, { table: predictionTable, out, signal: context.signal }),
  );
}

/** Writes a model directory's predictions to a file. */
export function predictToFile(
  { dialogs, file, onPrediction, onComplete, scratch, ...overrides }: PredictToFileOptions,
  context: Context,
): Promise<{ dialogs: number; rounds: number }> {
  const settings = { ...overrides, device: context.device };
  const notifyPredictions = mapStage((batch: Batch<Prediction>) => {
    if (onPrediction) for (const row of predictionTable.toRows(batch)) onPrediction(row);
    return batch;
  });
  const shardCount = context.execution.shards;
  if (scratch && shardCount) {
    const usesGpu = context.device === 'gpu';
    const stage = { name: 'predict', kind: 'predict', table: predictionTable } as const;
    // Tasks start inside the stream, so that an unwritable output file is rejected first.
    const mergedPredictions = createSource(async function* () {
      yield* await mapInShards(
        dialogs,
        { ...stage, shardCount, usesGpu, settings, scratch },
        context,
      );
    });
    return writePredictions(file, notifyPredictions(mergedPredictions), context.signal, onComplete);
  }
  return withPredictor(settings, context, (predict) =>
    writePredictions(file, notifyPredictions(predict(dialogs)), context.signal, onComplete),
  );
}
