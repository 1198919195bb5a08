/** A task and its parent command communicate only through files in the task directory. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import type { InputProblem } from '@slotflow/core';

import { digestFile, type Digests } from '../digests.js';

/** A hidden directory, so that reading a parent directory as a corpus skips it. */
export const TASK_RECORDS = '.task';

/** The contents of `order.json`. */
export interface Order {
  readonly kind: string;
  readonly input: unknown;
  readonly cores: number;
}

/** The contents of `outcome.json`: the digests of the outputs, or the input error. */
export interface TaskOutcome {
  readonly files?: Digests;
  readonly problem?: InputProblem;
}

export function getTaskFilePath(
  directory: string,
  name: 'order.json' | 'outcome.json' | 'log',
): string {
  return join(directory, TASK_RECORDS, name);
}

export function readOutcome(directory: string): Promise<TaskOutcome> {
  return readFile(getTaskFilePath(directory, 'outcome.json'), 'utf8')
    .then(JSON.parse)
    .catch(() => ({}));
}

/** Returns whether the task has succeeded, and its outputs still match their recorded digests. */
export async function isTaskDone(directory: string): Promise<boolean> {
  const { files } = await readOutcome(directory);
  for (const [name, digest] of Object.entries(files ?? {})) {
    if (digest !== (await digestFile(join(directory, name)).catch(() => undefined))) return false;
  }
  return files !== undefined;
}

/**
 * Returns whether the task succeeded. Until `deadline`, in `performance.now()` time, it polls for
 * the outcome and outputs, because an NFS client may have cached that they do not exist.
 */
export async function waitForOutcome(
  directory: string,
  deadline: number,
  signal: AbortSignal,
): Promise<boolean> {
  for (let intervalMs = 50; ; intervalMs = Math.min(2 * intervalMs, 5000)) {
    // Opening a directory makes an NFS client revalidate its cached lookups.
    await Promise.allSettled([readdir(directory), readdir(join(directory, TASK_RECORDS))]);
    if (await isTaskDone(directory)) return true;
    const remainingMs = deadline - performance.now();
    if (remainingMs <= 0 || (await readOutcome(directory)).problem) return false;
    await setTimeout(Math.min(intervalMs, remainingMs), undefined, { signal });
  }
}
