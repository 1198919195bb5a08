/** Architecture-independent reading of models saved by Hugging Face Transformers. */
import { basename } from 'node:path';

import { InputError, readJsonFile } from '@slotflow/core';
import {
  CorruptFileError,
  describeSafetensors,
  type HostTensor,
  type HostTensors,
  isFiniteTensor,
  readSafetensors,
  type Variable,
} from '@slotflow/tensor';
import { z } from 'zod';

import { type DownloadOptions, resolveModelFile } from './hub.js';

const WEIGHTS = 'model.safetensors';
const SHARD_INDEX = 'model.safetensors.index.json';
const REMEDY = 'Download or save the complete model again, in float32, float16 or bfloat16.';

const shardIndexSchema = z.object({
  weight_map: z.record(
    z.string(),
    z.string().regex(/^[^/\\]+\.safetensors$/, 'expected the name of a .safetensors file'),
  ),
});

/** Returns a schema for a config setting whose only supported value is `value`. */
export function createLiteralSchema<T extends string | boolean>(value: T): z.ZodLiteral<T> {
  return z.literal(value, {
    error: ({ input }) =>
      `${JSON.stringify(input)} is not supported, only ${JSON.stringify(value)}`,
  });
}

/** `entryPath` is the single safetensors file, or the shard index. */
async function findWeightFiles(
  model: string,
  options?: DownloadOptions,
): Promise<{ entryPath: string; shardPaths: string[] }> {
  const entryPath = await resolveModelFile(model, WEIGHTS, options, SHARD_INDEX);
  if (basename(entryPath) === WEIGHTS) return { entryPath, shardPaths: [entryPath] };
  const index = await readJsonFile(entryPath, shardIndexSchema, REMEDY);
  const shardPaths: string[] = [];
  for (const name of new Set(Object.values(index.weight_map)))
    shardPaths.push(await resolveModelFile(model, name, options));
  return { entryPath, shardPaths };
}

/** Downloads the model's files, and checks in their headers that all `variables` can be read. */
export async function resolveTransformersFiles(
  model: string,
  variables: readonly Variable[],
  naming: WeightNaming,
  options?: DownloadOptions,
): Promise<string[]> {
  const paths: string[] = [];
  for (const name of ['config.json', 'tokenizer.json'])
    paths.push(await resolveModelFile(model, name, options));
  const { entryPath, shardPaths } = await findWeightFiles(model, options);
  await locateWeights(entryPath, shardPaths, variables, naming);
  return [...paths, ...new Set([entryPath, ...shardPaths])];
}

export interface WeightNaming {
  /** Replacements that convert a variable name to its Transformers name, applied in order. */
  readonly renames: readonly (readonly [RegExp, string])[];
  /** Returns the names that a weight may be saved under. */
  getAliases(transformersName: string): string[];
  /** The name of a variable whose row count can differ from the saved weight's. */
  readonly resizableName?: string;
}

function transposeMatrix({ shape: [rows = 0, columns = 0], data }: HostTensor): HostTensor {
  const result = new Float32Array(data.length);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      result[column * rows + row] = data[row * columns + column]!;
  return { shape: [columns, rows], data: result };
}

interface WeightLocation {
  readonly variable: Variable;
  readonly file: string;
  readonly savedName: string;
  readonly isTransposed: boolean;
}

async function locateWeights(
  entryPath: string,
  shardPaths: readonly string[],
  variables: readonly Variable[],
  { renames, getAliases, resizableName }: WeightNaming,
): Promise<WeightLocation[]> {
  const headers = await Promise.all(
    shardPaths.map((file) => describeSafetensors(file).catch(replaceRemedy)),
  );
  return variables.map((variable) => {
    const transformersName = renames.reduce(
      (text, [from, to]) => text.replace(from, to),
      variable.name,
    );
    const savedName = getAliases(transformersName).find((name) =>
      headers.some((header) => header.has(name)),
    );
    if (!savedName)
      throw createWeightError(entryPath, `the file has no weight "${transformersName}"`);
    const shardIndex = headers.findIndex((header) => header.has(savedName));
    const file = shardPaths[shardIndex]!;
    const { dtype, shape, isSupported } = headers[shardIndex]!.get(savedName)!;
    if (!isSupported)
      throw createWeightError(file, `"${savedName}" has the unsupported dtype ${dtype}`);
    // PyTorch stores a dense layer's matrix as [out, in].
    const isTransposed = shape.length === 2 && /\.layers?\./.test(transformersName);
    const firstAxis = variable.name === resizableName ? 1 : 0;
    const expectedShape = isTransposed ? variable.shape.toReversed() : variable.shape;
    if (shape.slice(firstAxis).join() !== expectedShape.slice(firstAxis).join())
      throw createWeightError(file, `"${savedName}" does not have the size that config.json gives`);
    return { variable, file, savedName, isTransposed };
  });
}

function createWeightError(file: string, cause: string): InputError {
  return new InputError({ file, cause, remedy: REMEDY });
}

/**
 * Rethrows a `DamagedFile` error with a remedy for pretrained models; the default remedy applies to
 * trained models.
 */
function replaceRemedy(error: unknown): never {
  if (!(error instanceof CorruptFileError)) throw error;
  throw new InputError({ ...error.problem, remedy: `Delete the file. ${REMEDY}` });
}

/**
 * Reads a value for each of `variables`. A missing weight throws, and is never randomly
 * initialized.
 */
export async function readWeights(
  model: string,
  variables: readonly Variable[],
  naming: WeightNaming,
): Promise<HostTensors> {
  const { entryPath, shardPaths } = await findWeightFiles(model);
  const locations = await locateWeights(entryPath, shardPaths, variables, naming);
  const weights: Record<string, HostTensor> = {};
  for (const [file, shardLocations] of Map.groupBy(locations, (location) => location.file)) {
    const { tensors } = await readSafetensors(file);
    for (const { variable, savedName, isTransposed } of shardLocations) {
      const saved = tensors[savedName]!;
      if (!isFiniteTensor(saved))
        throw createWeightError(file, `"${savedName}" has a non-finite value`);
      weights[variable.name] = isTransposed ? transposeMatrix(saved) : saved;
    }
  }
  return weights;
}
