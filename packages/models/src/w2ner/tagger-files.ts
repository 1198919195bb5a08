/**
 * Saves and reads a trained tagger's two files, which are the same in a labelled directory and a
 * model directory.
 */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';

import { FORMAT_VERSION, InputError, readJsonFile, writeJsonFile } from '@slotflow/core';
import { readModelWeights, variablesOf, writeModelWeights } from '@slotflow/tensor';

import { computeGridLogits } from './network.js';
import { specSchema, type TrainedTagger } from './spec.js';

export const TAGGER_FILES = { spec: 'tagger.json', weights: 'tagger.safetensors' } as const;

export async function saveTagger(
  directory: string,
  { spec, weights }: TrainedTagger,
): Promise<void> {
  await mkdir(directory, { recursive: true });
  await writeJsonFile(join(directory, TAGGER_FILES.spec), {
    formatVersion: FORMAT_VERSION,
    ...spec,
  });
  await writeModelWeights(join(directory, TAGGER_FILES.weights), weights);
}

export async function readTagger(directory: string): Promise<TrainedTagger> {
  const remedy =
    'Specify a complete labelled directory or model directory that was created with label.tagger=w2ner.';
  const spec = await readJsonFile(join(directory, TAGGER_FILES.spec), specSchema, remedy);
  const file = join(directory, TAGGER_FILES.weights);
  const variables = variablesOf([{ logits: computeGridLogits(spec, false) }]);
  const weights = await readModelWeights(file, () => variables);
  const mismatched = variables.find(
    ({ name, shape }) => weights[name]?.shape.join() !== shape.join(),
  );
  if (!mismatched) return { spec, weights };
  throw new InputError({
    file,
    cause: `its "${mismatched.name}" does not match ${TAGGER_FILES.spec}`,
    remedy,
  });
}
