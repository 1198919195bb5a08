/** A trained model's weights on disk: a safetensors file with a checksum in its metadata. */
import { createHash } from 'node:crypto';

import { createRandom } from '@slotflow/core';

import { CorruptFileError, readSafetensors, writeSafetensors } from './safetensors.js';
import type { HostTensor, HostTensors, Variable } from './tensor.js';

export function hashTensors(tensors: HostTensors, prefix = ''): string {
  const hash = createHash('sha256').update(prefix);
  for (const name of Object.keys(tensors).sort()) hash.update(name).update(tensors[name]!.data);
  return hash.digest('hex');
}

export function isFiniteTensor({ data }: HostTensor): boolean {
  for (let index = 0; index < data.length; index++) if (!Number.isFinite(data[index])) return false;
  return true;
}

function isAllZero(data: HostTensor['data']): boolean {
  return data.length > 0 && data.every((value) => value === 0);
}

/** Training never turns a tensor with a nonzero initializer into exact zeros. */
function findZeroedTensor(
  weights: HostTensors,
  listVariables: () => readonly Variable[],
): string | undefined {
  const zeroNames = new Set(Object.keys(weights).filter((name) => isAllZero(weights[name]!.data)));
  if (zeroNames.size === 0) return undefined;
  return listVariables().find(
    ({ name, initial }) =>
      zeroNames.has(name) && !isAllZero(initial(weights[name]!.data.length, createRandom(0, name))),
  )?.name;
}

export function writeModelWeights(file: string, weights: HostTensors): Promise<void> {
  return writeSafetensors(file, weights, { sha256: hashTensors(weights) });
}

/**
 * Rejects a checksum mismatch and non-finite values. A file without a checksum is checked for
 * zeroed tensors instead, among the variables that `listVariables` returns.
 */
export async function readModelWeights(
  file: string,
  listVariables: () => readonly Variable[],
): Promise<HostTensors> {
  const createError = (detail: string): CorruptFileError =>
    new CorruptFileError({
      file,
      cause: `it is damaged: ${detail}`,
      remedy: 'Restore it from an intact copy, or train again.',
    });
  const { tensors, metadata } = await readSafetensors(file);
  if (metadata.sha256 === undefined) {
    const zeroedName = findZeroedTensor(tensors, listVariables);
    if (zeroedName) throw createError(`every value of the tensor "${zeroedName}" is zero`);
  } else if (metadata.sha256 !== hashTensors(tensors)) {
    throw createError('the weights do not match the stored SHA-256 checksum');
  }
  const nonFiniteName = Object.keys(tensors).find((name) => !isFiniteTensor(tensors[name]!));
  if (nonFiniteName) throw createError(`the tensor "${nonFiniteName}" has a non-finite value`);
  return tensors;
}
