/** The worker process's side of `runTasks`. */
import { join } from 'node:path';

import { InputError, readJsonFile, withLock, writeJsonFile } from '@slotflow/core';
import { z } from 'zod';

import type { RunContext } from '../context.js';
import { scanDirectory } from '../digests.js';
import {
  getTaskFilePath,
  isTaskDone,
  type Order,
  TASK_RECORDS,
  type TaskOutcome,
} from './task-directory.js';

/**
 * Calls `worker` with the order.json in `directory`, unless the task is done, and records the
 * outcome.
 */
export async function executeTask(
  directory: string,
  { reporter, signal }: Pick<RunContext, 'reporter' | 'signal'>,
  worker: (order: Order) => Promise<void>,
): Promise<void> {
  const order = await readJsonFile(
    getTaskFilePath(directory, 'order.json'),
    z.custom<Order>(),
    'Repeat the command that started this task.',
  );
  const writeOutcome = (outcome: TaskOutcome): Promise<void> =>
    writeJsonFile(getTaskFilePath(directory, 'outcome.json'), outcome);

  async function runWorker(): Promise<void> {
    if (await isTaskDone(directory)) return;
    try {
      await worker(order);
    } catch (error) {
      if (error instanceof InputError && !signal.aborted)
        await writeOutcome({ problem: error.problem });
      throw error;
    }
    const { files } = await scanDirectory(directory, (name) => !name.startsWith('.'));
    await writeOutcome({ files });
  }

  await withLock(join(directory, TASK_RECORDS, 'work'), runWorker, {
    signal,
    onWait: () => reporter.status('Waiting for another process that has this task.'),
  });
}
