/**
 * Builds models and training steps from the built-in recipes, so that benchmarks use their
 * settings.
 */
import { type Dialog, dialogTable, getRounds } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { type ModelSpec, networkOf, type Tracker, TRACKERS } from '@slotflow/models';
import { type PackedBatch, packedTable } from '@slotflow/pack';
import { adamWStep, type HostTensors, initialValues, variablesOf } from '@slotflow/tensor';

import { loadRecipe } from '../../../apps/pipeline/dist/recipe/load.js';
import { resolveSettings } from '../../../packages/train/dist/settings.js';
import {
  type BatchPlan,
  createTrainingBatches,
} from '../../../packages/train/dist/training-batches.js';
import type { Step } from './steps.js';

/**
 * Returns the recipe's batch plan for the dialogs. W2NER is never used for tagging, which does not
 * affect the cost of a step.
 */
export async function createBatchPlan(
  recipe: string,
  dialogs: readonly Dialog[],
  set?: string[],
): Promise<BatchPlan> {
  const { tracker, label, pack, model, train, seed } = await loadRecipe({ recipe, set });
  const source = dialogTable.batches(dialogs);
  const ontology = await fitOntology(source, label);
  const kind: Tracker = TRACKERS[tracker];
  const packing = await kind.fit(labelDialogs(source, { ontology }), ontology, pack);
  const rounds = dialogs.flatMap(getRounds).filter(({ state }) => state).length;
  return {
    spec: { tracker, ontology, packing, model, label: { sampling: label.sampling } },
    settings: resolveSettings(train, rounds),
    seed,
  };
}

export function createStep({ spec, settings }: BatchPlan): Step {
  const network = networkOf(spec);
  return adamWStep(network.loss(true), settings, network.tuning);
}

/** Returns the initial weights for training. */
export async function loadInitialWeights(spec: ModelSpec, seed: number): Promise<HostTensors> {
  const network = networkOf(spec);
  return initialValues(variablesOf(network.programs), seed, await network.loadPretrained?.(seed));
}

/** The batches of the first epoch. */
export function packFirstEpoch(
  plan: BatchPlan,
  dialogs: readonly Dialog[],
): Promise<PackedBatch[]> {
  return Array.fromAsync(
    packedTable.rows(createTrainingBatches(plan)(dialogTable.batches(dialogs))),
  );
}
