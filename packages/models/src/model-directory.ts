/**
 * Saves and loads a model directory. It contains only JSON and safetensors, so loading executes no
 * code.
 */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';

import { FORMAT_VERSION, readJsonFile, writeJsonFile } from '@slotflow/core';
import { labelSettingsSchema, storedOntologySchema } from '@slotflow/label';
import {
  type HostTensors,
  readModelWeights,
  variablesOf,
  writeModelWeights,
} from '@slotflow/tensor';
import { z } from 'zod';

import { type ModelSpec, networkOf } from './model-spec.js';
import { TRACKER_NAMES, TRACKERS } from './trackers.js';
import { type TrainedTagger } from './w2ner/spec.js';
import { readTagger, saveTagger } from './w2ner/tagger-files.js';

export const MODEL_FILES = {
  config: 'config.json',
  ontology: 'ontology.json',
  packing: 'tokenizer.json',
  weights: 'model.safetensors',
} as const;

export interface TrainedModel {
  readonly spec: ModelSpec;
  readonly weights: HostTensors;
  /** Present if `spec.label.tagger` is `w2ner`. */
  readonly tagger?: TrainedTagger | undefined;
}

const labelSchema = z.object(labelSettingsSchema.pick({ tagger: true, sampling: true }).shape);

export async function saveModel(
  directory: string,
  { spec, weights, tagger }: TrainedModel,
): Promise<void> {
  await mkdir(directory, { recursive: true });
  // Defaults are written out, so that a later release's defaults cannot change this model.
  await writeJsonFile(join(directory, MODEL_FILES.config), {
    formatVersion: FORMAT_VERSION,
    tracker: spec.tracker,
    label: labelSchema.parse(spec.label ?? {}),
    externalTagger: spec.externalTagger,
    model: TRACKERS[spec.tracker].modelSchema.parse(spec.model ?? {}),
  });
  await writeJsonFile(join(directory, MODEL_FILES.ontology), spec.ontology);
  await writeJsonFile(join(directory, MODEL_FILES.packing), spec.packing);
  await writeModelWeights(join(directory, MODEL_FILES.weights), weights);
  if (tagger) await saveTagger(directory, tagger);
}

export async function readModelSpec(directory: string): Promise<ModelSpec> {
  const readJson = <T>(file: string, schema: z.ZodType<T>): Promise<T> =>
    readJsonFile(
      join(directory, file),
      schema,
      'Specify the complete `model` directory that a run wrote.',
    );
  const { tracker, ...labelling } = await readJson(
    MODEL_FILES.config,
    z.object({
      tracker: z.enum(TRACKER_NAMES),
      label: labelSchema,
      externalTagger: z.literal(true).optional(),
    }),
  );
  const { modelSchema, packingSchema } = TRACKERS[tracker];
  const { model } = await readJson(MODEL_FILES.config, z.object({ model: modelSchema }));
  const ontology = await readJson(MODEL_FILES.ontology, storedOntologySchema);
  const packing = await readJson(MODEL_FILES.packing, packingSchema);
  return { tracker, ...labelling, model, ontology, packing };
}

export async function readModel(directory: string): Promise<TrainedModel> {
  const spec = await readModelSpec(directory);
  const weights = await readModelWeights(join(directory, MODEL_FILES.weights), () =>
    variablesOf(networkOf(spec).programs),
  );
  const tagger = spec.label?.tagger === 'w2ner' ? await readTagger(directory) : undefined;
  return { spec, weights, tagger };
}
