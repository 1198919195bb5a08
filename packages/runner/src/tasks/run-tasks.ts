/** Submits unfinished tasks to an executor, and collects their outcomes. */
import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

import { InputError, type InputProblem, writeJsonFile } from '@slotflow/core';

import type { TaskContext } from '../context.js';
import { digestJson } from '../digests.js';
import { ExecutionError } from '../errors.js';
import {
  getTaskFilePath,
  isTaskDone,
  type Order,
  readOutcome,
  waitForOutcome,
} from './task-directory.js';

/** Tasks of one kind, which are submitted together. */
export interface TaskGroup {
  /** The name displayed in progress messages. */
  readonly name: string;
  /** Selects the worker in `executeTask`. */
  readonly kind: string;
  /** The parent of the task directories. The caller holds a lock on it. */
  readonly directory: string;
  /** Whether each task requests a GPU from the executor. */
  readonly usesGpu?: boolean;
}

export interface Task<Input> {
  /** A human-readable name, and the prefix of the task's directory name. */
  readonly label: string;
  /** Everything that determines the outputs. A completed task is rerun only if `key` changes. */
  readonly key: unknown;
  readonly input: Input;
}

export interface EndedTask {
  readonly label: string;
  readonly directory: string;
  /** Undefined if the task succeeded. */
  readonly failure?: { readonly text: string; readonly problem: InputProblem | undefined };
}

async function readTaskFailure(
  directory: string,
  exitStatus: string,
): Promise<EndedTask['failure']> {
  const log = getTaskFilePath(directory, 'log');
  const logText = await readFile(log, 'utf8').catch(() => undefined);
  const message = logText?.match(/(?<=^slotflow: ).*/gm)?.at(-1);
  const details =
    logText === undefined
      ? `It wrote no log: either it never started, or its machine cannot reach ${directory}`
      : `${message ? `${message} ` : ''}Its log is ${log}`;
  return { text: `${exitStatus}. ${details}`, problem: (await readOutcome(directory)).problem };
}

/** Runs each unfinished task in a separate directory. A failed task does not stop the others. */
export async function runTasks<Input>(
  { name, kind, directory, usesGpu = false }: TaskGroup,
  tasks: readonly Task<Input>[],
  { reporter, signal, execution }: TaskContext,
): Promise<EndedTask[]> {
  const { executor, taskCommand, jobs: maxConcurrency, cores = 1 } = execution;
  const locatedTasks = tasks.map(({ label, key, input }) => {
    const stem = label.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
    const digest = digestJson([kind, label, key]).slice(0, 16);
    return {
      label,
      input,
      directory: resolve(directory, `${[...stem].slice(0, 56).join('')}-${digest}`),
    };
  });
  const pendingDirectories: string[] = [];
  for (const { directory: taskDirectory, input } of locatedTasks) {
    signal.throwIfAborted();
    if (await isTaskDone(taskDirectory)) continue;
    pendingDirectories.push(taskDirectory);
    await mkdir(dirname(getTaskFilePath(taskDirectory, 'log')), { recursive: true });
    for (const name of ['log', 'outcome.json'] as const)
      await rm(getTaskFilePath(taskDirectory, name), { force: true });
    await writeJsonFile(getTaskFilePath(taskDirectory, 'order.json'), {
      kind,
      input,
      cores,
    } satisfies Order);
  }
  reporter.finish();
  reporter.status(`${name}: ${pendingDirectories.length} of ${tasks.length} tasks to run`);

  const exitStatuses = new Map<string, { exitStatus: string; deadline: number }>();
  if (pendingDirectories.length > 0) {
    reporter.progress(name, 0, pendingDirectories.length);
    await executor(
      pendingDirectories.map((taskDirectory) => ({
        command: [...taskCommand, taskDirectory],
        log: getTaskFilePath(taskDirectory, 'log'),
      })),
      {
        name: `slotflow-${kind}-${digestJson(resolve(directory)).slice(0, 12)}`,
        maxConcurrency,
        cores,
        usesGpu,
        signal,
        onNote: reporter.status,
        onEnd(index, exitStatus, outputTimeoutMs = 0) {
          exitStatuses.set(pendingDirectories[index]!, {
            exitStatus,
            deadline: performance.now() + outputTimeoutMs,
          });
          reporter.progress(
            name,
            exitStatuses.size,
            pendingDirectories.length,
            `${exitStatuses.size} tasks ended`,
          );
        },
      },
    );
  }
  const endedTasks: EndedTask[] = [];
  for (const { label, directory: taskDirectory } of locatedTasks) {
    const job = exitStatuses.get(taskDirectory);
    const hasFailed = job && !(await waitForOutcome(taskDirectory, job.deadline, signal));
    endedTasks.push({
      label,
      directory: taskDirectory,
      failure: hasFailed ? await readTaskFailure(taskDirectory, job.exitStatus) : undefined,
    });
  }
  return endedTasks;
}

/**
 * Returns the directories of `tasks`. If any failed, reports each failure and throws an InputError
 * for invalid input, or else an ExecutionError.
 */
export function checkTasks(tasks: readonly EndedTask[], { reporter }: TaskContext): string[] {
  const failedTasks = tasks.filter(({ failure }) => failure);
  if (failedTasks.length === 0) return tasks.map(({ directory }) => directory);
  const problem = failedTasks.find(({ failure }) => failure!.problem)?.failure!.problem;
  for (const { label, failure } of failedTasks)
    reporter.status(`Failed: ${label}: ${failure!.text}`);
  if (problem) throw new InputError(problem);
  throw new ExecutionError(
    `${failedTasks.length} of ${tasks.length} tasks failed. Repeat the command to rerun only those.`,
  );
}
