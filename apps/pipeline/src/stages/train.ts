import { join } from 'node:path';

import { InputError, readArrowFiles, readJsonFile, writeJsonFile } from '@slotflow/core';
import { readOntology } from '@slotflow/label';
import {
  MODEL_FILES,
  type ModelSpec,
  networkOf,
  readModel,
  readTagger,
  saveModel,
  TAGGER_FILES,
} from '@slotflow/models';
import { getPackPath, packedTable } from '@slotflow/pack';
import {
  digestFilesOnce,
  digestJson,
  type HashedDirectory,
  runCachedStage,
  selectFiles,
} from '@slotflow/runner';
import { train, type TrainResult } from '@slotflow/train';
import { z } from 'zod';

import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import { startRuntime } from '../runtime.js';
import { FILES } from './files.js';
import { hashPretrainedFiles, readPacking } from './pack.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';
import { createTrainingProgressHandler } from './training-progress.js';

export const MODEL_OUTPUTS = Object.values(MODEL_FILES).map((name) => join(FILES.model, name));
export const TRAIN_OUTPUTS = [...MODEL_OUTPUTS, FILES.training];

/** Returns the digest of the stored train split. */
export function digestTrainData({ corpus }: Splits): string {
  return digestJson(selectFiles(corpus, 'train').files);
}

/** Score caveats that follow from the model's settings. Both fields are usually absent. */
interface ScoreCaveats {
  readonly oracle?: true;
  readonly caveats?: readonly string[];
}

export interface OracleOptions {
  /** Set only by a caller that labels the scores as oracle scores and publishes no predictions. */
  readonly allowOracle?: boolean;
}

export function getScoreCaveats(spec: ModelSpec, { allowOracle }: OracleOptions): ScoreCaveats {
  const { oracle, caveats = [] } = networkOf(spec);
  if (oracle && !allowOracle) {
    throw new InputError({
      cause: 'this recipe trains an oracle: it reads the gold states, and can only be scored',
      remedy: 'Use `slotflow run` without --until, or leave out the oracle setting.',
    });
  }
  return { ...(oracle && { oracle }), ...(caveats.length > 0 && { caveats }) };
}

/** The contents of training.json. */
export interface Training extends Omit<TrainResult, 'model'>, ScoreCaveats {
  readonly device: string;
  readonly tensorflow: string;
  /** The result of `digestTrainData`. */
  readonly trainDigest?: string;
}

export function readTraining({ path }: HashedDirectory): Promise<Training> {
  return readJsonFile(join(path, FILES.training), z.custom<Training>(), 'Train again.');
}

/** Returns the file digests of the warm-start model, excluding its tagger, which is not reused. */
function digestInitModel(directory: string, context: Context): Promise<string[]> {
  return digestFilesOnce(
    Object.values(MODEL_FILES).map((name) => join(directory, name)),
    context,
  );
}

export async function runTrainStage(
  splits: Splits,
  labels: HashedDirectory,
  packs: HashedDirectory,
  recipe: Recipe,
  context: Context,
  oracleOptions: OracleOptions = {},
): Promise<HashedDirectory> {
  const { reporter, signal } = context;
  const { tracker, model, seed } = recipe;
  // Read before hashing, so that a missing or corrupt file throws an InputError.
  const init = recipe.init === undefined ? undefined : await readModel(recipe.init);
  const spec = {
    tracker,
    ontology: await readOntology(labels.path),
    packing: await readPacking(packs, recipe),
    model,
    label: { tagger: recipe.label.tagger, sampling: recipe.label.sampling },
  };
  const scoreCaveats = getScoreCaveats(spec, oracleOptions);
  const devPacks = getPackPath('dev');
  const inputs = [
    spec,
    await hashPretrainedFiles(recipe, context),
    recipe.train,
    seed,
    splits.getDigests('train', 'dev'),
    selectFiles(packs, devPacks).files,
    selectFiles(labels, ...Object.values(TAGGER_FILES)).files,
    recipe.init && (await digestInitModel(recipe.init, context)),
  ];
  return runCachedStage(
    createStageKey('train', ['train'], inputs),
    context,
    async ({ out, scratch }) => {
      const { model: trained, ...result } = await train(splits.readDialogs('train'), {
        spec,
        tagger: spec.label.tagger === 'w2ner' ? await readTagger(labels.path) : undefined,
        init,
        dev: splits.readDialogs('dev'),
        devPacks: readArrowFiles([join(packs.path, devPacks)], packedTable),
        settings: recipe.train,
        seed,
        checkpoint: join(scratch, FILES.checkpoint),
        signal,
        device: context.device,
        onNote: reporter.status,
        onProgress: createTrainingProgressHandler('train', reporter, scoreCaveats.caveats),
      });
      await saveModel(join(out, FILES.model), trained);
      await writeJsonFile(join(out, FILES.training), {
        ...(await startRuntime(context)),
        ...scoreCaveats,
        ...result,
        trainDigest: digestTrainData(splits),
      } satisfies Training);
    },
  );
}
