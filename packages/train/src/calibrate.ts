/**
 * Calibrates a trained model's confidence on held-out data: dev dialogs, and continuations of them
 * generated from held-out templates.
 */
import {
  type Batch,
  type Dialog,
  dialogTable,
  getChangedSlots,
  getRounds,
  predictionTable,
  type Source,
} from '@slotflow/core';
import {
  addGeneratedDialogs,
  type BehaviorOptions,
  isGeneratedDialog,
  type Tagger,
} from '@slotflow/label';
import {
  type Calibration,
  fitCalibration,
  IDENTITY_CALIBRATION,
  type ModelSpec,
  TRACKERS,
  type TrainedModel,
} from '@slotflow/models';
import type { RuntimeOptions } from '@slotflow/tensor';
import { loadModel, predictDialogs } from '@slotflow/track';

const MAX_DEV_DIALOGS = 1000;
const GENERATED_DIALOGS = 200;
/** The maximum number of generation passes over a small dev split. */
const MAX_PASSES = 40;

export interface CalibrateOptions extends RuntimeOptions {
  readonly dev: Source<Batch<Dialog>>;
  /** If undefined, no dialogs are generated and only the dev split is used. */
  readonly behaviors: Omit<BehaviorOptions, 'probability'> | undefined;
  readonly tagger?: Tagger | undefined;
  readonly signal?: AbortSignal | undefined;
}

async function collectHeldOutDialogs({ dev, behaviors }: CalibrateOptions): Promise<Dialog[]> {
  const devDialogs: Dialog[] = [];
  for await (const dialog of dialogTable.rows(dev))
    if (devDialogs.push(dialog) === MAX_DEV_DIALOGS) break;
  if (!behaviors) return devDialogs;
  const options = { ...behaviors, probability: 1, heldOut: true };
  const augmented = dialogTable.rows(addGeneratedDialogs(dialogTable.batches(devDialogs), options));
  const generated: Dialog[] = [];
  for (let epoch = 0; epoch < MAX_PASSES && generated.length < GENERATED_DIALOGS; epoch++)
    generated.push(...(await Array.fromAsync(augmented.open({ epoch }))).filter(isGeneratedDialog));
  return [...devDialogs, ...generated.slice(0, GENERATED_DIALOGS)];
}

/**
 * Returns the model's spec with the fitted calibration, or the unchanged spec if the tracker does
 * not support calibration.
 */
export async function calibrateModel(
  trained: TrainedModel,
  options: CalibrateOptions,
): Promise<ModelSpec> {
  const { spec } = trained;
  const { withCalibration } = TRACKERS[spec.tracker];
  if (!withCalibration) return spec;
  const createSpec = (calibration: Calibration): ModelSpec => ({
    ...spec,
    packing: withCalibration(spec.packing, calibration),
  });
  const dialogs = await collectHeldOutDialogs(options);
  await using model = await loadModel(
    { ...trained, spec: createSpec(IDENTITY_CALIBRATION) },
    options,
  );
  const predictions = predictionTable.rows(predictDialogs(dialogs, model, { confidence: true }));
  const samples = (await Array.fromAsync(predictions.open({ signal: options.signal }))).flatMap(
    ({ rounds }, index) =>
      getRounds(dialogs[index]!).flatMap(({ state: gold }, round) => {
        const { state, confidence } = rounds[round]!;
        if (!gold) return [];
        const isCorrect = gold.length === state.length && getChangedSlots(gold, state).length === 0;
        return [{ confidence: confidence!, isCorrect }];
      }),
  );
  return createSpec(fitCalibration(samples));
}
