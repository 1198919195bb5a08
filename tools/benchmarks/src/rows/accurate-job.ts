/** The input of both sides of the accurate and live benchmarks: an untrained model and dialogs. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import type { Dialog } from '@slotflow/core';
import { onepass, readModel, saveModel, type TrainedModel } from '@slotflow/models';

import type { BatchPlan } from '../../../../packages/train/dist/training-batches.js';
import { createBatchPlan, loadInitialWeights } from '../recipes.js';

interface Job extends Omit<BatchPlan, 'spec' | 'tagger'> {
  readonly dialogs: readonly Dialog[];
}

/**
 * Matches the peers, which use all encoder layers, as the ONNX export does, and no gate or Muon.
 */
const PEER_EQUIVALENT_SETTINGS = [
  'pack.backboneLayers=6',
  'model.tuning.frozenLayers=0',
  'pack.gate=false',
  'model.muonRate=0',
];

/** Fits the model spec to the full train split, as a real run does. */
export async function writeJob(
  directory: string,
  train: readonly Dialog[],
  dialogs: readonly Dialog[],
): Promise<void> {
  const { spec, ...plan } = await createBatchPlan('accurate', train, PEER_EQUIVALENT_SETTINGS);
  await saveModel(directory, { spec, weights: await loadInitialWeights(spec, plan.seed) });
  await writeFile(join(directory, 'job.json'), JSON.stringify({ ...plan, dialogs } satisfies Job));
}

export async function readJob(directory: string): Promise<Job & Omit<TrainedModel, 'tagger'>> {
  const job = JSON.parse(await readFile(join(directory, 'job.json'), 'utf8')) as Job;
  const { spec, weights } = await readModel(directory);
  return { ...job, spec, weights };
}

/** Matches get_layer_sizes in encoder_job.py. */
export function getLayerSizes({ spec }: TrainedModel): Record<string, number> {
  const { sizes } = onepass.packingSchema.parse(spec.packing).backbone!;
  const { width, heads, feedForward, layers } = sizes;
  return { width, heads, feedForward, layers };
}
