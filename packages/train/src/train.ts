import {
  type Dialog,
  dialogTable,
  type RowInput,
  startWorkerStage,
  toBatches,
} from '@slotflow/core';
import { getOrCreateTagger, listPackWords, profileCorpus, type Tagger } from '@slotflow/label';
import {
  loadTagger,
  type ModelSpec,
  networkOf,
  prepareWarmStart,
  TRACKERS,
  type TrainedModel,
  type TrainedTagger,
} from '@slotflow/models';
import { type PackedBatch, packedTable } from '@slotflow/pack';
import { hashTensors } from '@slotflow/tensor';

import { calibrateModel } from './calibrate.js';
import { createDevCheck, type DevData } from './dev-check.js';
import { type LoopOptions, type LoopResult, runLoop } from './loop.js';
import { checkOntology, scanDataset } from './scan-dataset.js';
import { type ResolvedSettings, resolveSettings, type TrainSettings } from './settings.js';
import { type BatchPlan, createTrainingBatches, getBehaviorOptions } from './training-batches.js';
import { hashMentions, resolveTagger } from './training-tagger.js';

/** Resolved from the package root, so that both `src` and `dist` load the built worker file. */
const BATCH_WORKER = new URL('../dist/batch-worker.js', import.meta.url);

/**
 * The fraction of the run before which no weights are selected. Generated dialog behaviors are
 * learned late in training, and the dev score does not measure them.
 */
const MIN_SELECTION_PROGRESS = 0.7;

export interface TrainOptions extends LoopOptions, DevData {
  readonly spec: ModelSpec;
  /**
   * Replaces the tagger that `spec.label` names. A W2NER from `trainTagger` is stored in the model.
   * Any other `Tagger` tags every epoch's text, and must be passed to `loadModel` as well.
   */
  readonly tagger?: TrainedTagger | Tagger | undefined;
  /**
   * The model to warm-start from. Its weights and embedding rows are reused where `spec` has the
   * same names.
   */
  readonly init?: TrainedModel | undefined;
  readonly settings?: Partial<TrainSettings>;
}

export interface TrainResult extends LoopResult {
  readonly model: TrainedModel;
  readonly settings: ResolvedSettings;
}

/** Trains a tracker. A resumed run produces the same weights as an uninterrupted run. */
export async function train(
  trainDialogs: RowInput<Dialog>,
  options: TrainOptions,
): Promise<TrainResult> {
  const { seed = 1, init } = options;
  const dialogs = toBatches(dialogTable, trainDialogs);
  const { rounds, labelled, digest } = await scanDataset(dialogs, 'train');
  const dev = options.dev && (await scanDataset(toBatches(dialogTable, options.dev), 'dev'));
  const {
    spec: baseSpec,
    trainedTagger,
    externalTagger,
  } = resolveTagger(options.spec, options.tagger);
  checkOntology(baseSpec.ontology);
  const settings = resolveSettings(options.settings ?? {}, labelled);
  const { withWords } = TRACKERS[baseSpec.tracker];
  const profile =
    withWords && settings.behaviors > 0
      ? await profileCorpus(dialogs, baseSpec.ontology, settings.languagePack)
      : undefined;
  const extendedSpec = profile?.pack
    ? { ...baseSpec, packing: withWords!(baseSpec.packing, listPackWords(profile.pack)) }
    : baseSpec;
  const { spec = extendedSpec, transferWeights: carryOver } = init
    ? prepareWarmStart(init, extendedSpec)
    : {};
  const plan: BatchPlan = { spec, settings, seed, profile };
  const weightDigests = [trainedTagger, init].map((model) => model && hashTensors(model.weights));
  if (externalTagger && options.checkpoint)
    weightDigests.push(await hashMentions(externalTagger, dialogs, options.signal));
  const identity = JSON.stringify([plan, digest, dev?.digest, weightDigests]);
  const network = networkOf(spec);

  await using cleanup = new AsyncDisposableStack();
  const w2ner = trainedTagger && cleanup.use(await loadTagger(trainedTagger, options));
  const tagger =
    externalTagger ?? w2ner ?? getOrCreateTagger({ ontology: spec.ontology, ...spec.label });
  // A tagger object cannot be sent to a worker, so its batches are prepared on this thread.
  const createBatches = externalTagger
    ? createTrainingBatches({ ...plan, tagger: externalTagger })
    : cleanup.adopt(startWorkerStage<Dialog, PackedBatch>(BATCH_WORKER, plan), (worker) =>
        worker.close(),
      ).stage;
  const devCheck = createDevCheck(
    { spec, network, tagger },
    options,
    settings.select,
    init !== undefined,
  );
  const batches = packedTable.rows(createBatches(dialogs));
  const minProgress = profile?.pack ? MIN_SELECTION_PROGRESS : 0;
  const { weights, ...result } = await runLoop(
    {
      network,
      carryOver,
      batches,
      rounds,
      devCheck: devCheck && { ...devCheck, minProgress },
      settings,
      section: 'train',
      seed,
      identity,
    },
    options,
  );
  const model = { spec, weights, tagger: trainedTagger };
  if (options.dev) {
    model.spec = await calibrateModel(model, {
      ...options,
      dev: toBatches(dialogTable, options.dev),
      behaviors: getBehaviorOptions(plan),
      tagger: externalTagger,
    });
  }
  return { model, settings, ...result };
}
