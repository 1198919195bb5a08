/**
 * A checkpoint is one safetensors file, replaced atomically, so a killed process leaves no partial
 * file.
 */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';

import {
  CorruptFileError,
  hashTensors,
  type HostTensors,
  readSafetensors,
  writeSafetensors,
} from '@slotflow/tensor';

import { type RunState, runStateSchema } from './run-state.js';

export interface Checkpoint {
  readonly state: RunState;
  /** The trainable weights and the optimizer state. */
  readonly variables: HostTensors;
  /** The weights with the best dev score so far; empty before the first dev evaluation. */
  readonly best: HostTensors;
  /** The moving average of the weights; empty if no average has been computed. */
  readonly average: HostTensors;
}

const PARTS = ['variables', 'best', 'average'] as const;

/**
 * Includes `runIdentity` in the hash, so that another run's checkpoint fails validation like a
 * corrupt file.
 */
function computeChecksum(runIdentity: string, state: string, tensors: HostTensors): string {
  return hashTensors(tensors, runIdentity + state);
}

/** `runIdentity` is any string that uniquely identifies the run. */
export async function writeCheckpoint(
  file: string,
  runIdentity: string,
  checkpoint: Checkpoint,
): Promise<void> {
  const tensors = Object.fromEntries(
    PARTS.flatMap((part) =>
      Object.entries(checkpoint[part]).map(([name, value]) => [`${part}/${name}`, value]),
    ),
  );
  const state = JSON.stringify(checkpoint.state);
  await mkdir(dirname(file), { recursive: true });
  await writeSafetensors(file, tensors, {
    state,
    checksum: computeChecksum(runIdentity, state, tensors),
  });
}

export async function readCheckpoint(
  file: string,
  runIdentity: string,
): Promise<Checkpoint | 'absent' | 'unusable'> {
  if (!existsSync(file)) return 'absent';
  const stored = await readSafetensors(file).catch((error: unknown) => {
    if (!(error instanceof CorruptFileError)) throw error;
  });
  if (!stored) return 'unusable';
  const { tensors, metadata } = stored;
  if (metadata.checksum !== computeChecksum(runIdentity, metadata.state ?? '', tensors))
    return 'unusable';
  const [variables, best, average] = PARTS.map((part) => {
    const partEntries = Object.entries(tensors).filter(([name]) => name.startsWith(`${part}/`));
    return Object.fromEntries(
      partEntries.map(([name, value]) => [name.slice(part.length + 1), value]),
    );
  });
  return {
    state: runStateSchema.parse(JSON.parse(metadata.state!)),
    variables: variables!,
    best: best!,
    average: average!,
  };
}
