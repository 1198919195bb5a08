/** Submits jobs as Slurm job arrays within the site's limits, and polls them until they end. */
import { setTimeout } from 'node:timers/promises';

import { ExecutionError } from '../errors.js';
import type { ExecutorOptions, Job } from './executor.js';
import { SlurmClient, type SlurmTask } from './slurm-client.js';

/** The limit under Slurm's default MaxArraySize. */
const MAX_ARRAY_SIZE = 1000;
/** The timeout for an unresponsive controller, a held task, and a submit limit that admits no task. */
const BLOCKED_TIMEOUT_MINUTES = 10;
/** By default an NFS client caches a failed lookup for up to 60 seconds (`acdirmax`). */
const NFS_TIMEOUT_MS = 90_000;
/** A task that failed has often written no outcome, so its timeout is short. */
const FAILED_TASK_TIMEOUT_MS = 3000;

const FINAL_STATE =
  /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)$/;
/** Matches the states and reasons in which a task cannot start until it is released or modified. */
const HELD_STATUS =
  /held|hold|SPECIAL_EXIT|DependencyNeverSatisfied|BadConstraints|InvalidQOS|Partition(Config|TimeLimit)|Max\w+Per(Job|Node)/i;
const ROUTINE_REASON = /^(|None|JobArrayTaskLimit)$/;
/**
 * Matches AssocMaxSubmitJobLimit, QOSMaxSubmitJobPerUserLimit, AssocGrpSubmitJobsLimit and similar.
 */
const SUBMIT_LIMIT_ERROR = /(Max|Grp)SubmitJob/;
const ARRAY_SIZE_ERROR = /Invalid job array specification/;

function isTimedOut(startTime: number): boolean {
  return performance.now() - startTime > BLOCKED_TIMEOUT_MINUTES * 60_000;
}

/** The interval grows with the elapsed time, to limit the load on the controller. */
function waitForNextPoll(startTime: number, signal?: AbortSignal): Promise<void> {
  const intervalMs = Math.min(Math.max((performance.now() - startTime) / 10, 250), 15_000);
  return setTimeout(intervalMs, undefined, { signal });
}

async function cancelAndWait(client: SlurmClient): Promise<void> {
  const startTime = performance.now();
  await client.cancelAllTasks();
  while ((await client.listTasks()).some(({ state }) => !FINAL_STATE.test(state)))
    await waitForNextPoll(startTime);
}

/** Runs `jobs` on Slurm. sbatch reads the partition and limits from the `SBATCH_*` variables. */
export async function runOnSlurm(jobs: readonly Job[], options: ExecutorOptions): Promise<void> {
  const { maxConcurrency, signal, onNote, onEnd } = options;
  const client = new SlurmClient(options);
  /** The submitted tasks that have not ended, by task id. */
  const activeTasks = new Map<
    string,
    { readonly jobIndex: number; heldSince?: number; hasStarted?: boolean }
  >();
  const reportedKeys = new Set<string>();
  let [submittedCount, arraySize, maxArraySize] = [0, MAX_ARRAY_SIZE, MAX_ARRAY_SIZE];
  let rejectedSince: number | undefined;

  function reportOnce(key: string, note: string): void {
    if (!reportedKeys.has(key)) onNote(note);
    reportedKeys.add(key);
  }

  /**
   * Clients cannot read every limit that applies, so `arraySize` is halved until sbatch accepts it.
   */
  async function submitJobs(): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      // Slurm applies `maxConcurrency` to each array separately, so a further array gets only the free capacity.
      const capacity =
        maxConcurrency && activeTasks.size > 0 ? maxConcurrency - activeTasks.size : Infinity;
      const size = Math.min(arraySize, maxArraySize, capacity, jobs.length - submittedCount);
      if (size <= 0) return;
      try {
        const { arrayId, taskIds } = await client.submitArray(
          jobs.slice(submittedCount, submittedCount + size),
        );
        for (const id of taskIds) activeTasks.set(id, { jobIndex: submittedCount++ });
        [arraySize, rejectedSince] = [2 * size, undefined];
        onNote(`Submitted Slurm job array ${arrayId}.`);
      } catch (error) {
        const { message } = error as Error;
        if (size > 1 && ARRAY_SIZE_ERROR.test(message)) maxArraySize = size >> 1;
        else if (!SUBMIT_LIMIT_ERROR.test(message)) throw error;
        arraySize = Math.max(1, size >> 1);
        if (size === 1) return handleSubmitLimit(message);
      }
    }
  }

  function handleSubmitLimit(message: string): void {
    reportOnce('submit limit', `Waiting for queued jobs to end before submitting more: ${message}`);
    if (activeTasks.size === 0 && isTimedOut((rejectedSince ??= performance.now()))) {
      throw new ExecutionError(
        `Slurm accepted no job for ${BLOCKED_TIMEOUT_MINUTES} minutes (${message}). Repeat the command when fewer jobs are queued.`,
      );
    }
  }

  async function updateTasks(listedTasks: readonly SlurmTask[]): Promise<void> {
    const tasksById = new Map(listedTasks.map((task) => [task.id, task]));
    for (const [id, task] of activeTasks) {
      const endTask = (exitStatus: string, outputTimeoutMs = 0): void => {
        activeTasks.delete(id);
        onEnd(task.jobIndex, `Slurm job ${id}: ${exitStatus}`, outputTimeoutMs);
      };
      const { state, reason = '' } = tasksById.get(id) ?? {};
      task.hasStarted ||= state !== undefined && state !== 'PENDING';
      // Slurm removes an array task from the queue immediately if it is cancelled while pending.
      if (!state)
        endTask('no longer listed', task.hasStarted ? NFS_TIMEOUT_MS : FAILED_TASK_TIMEOUT_MS);
      else if (state === 'COMPLETED') endTask(state, NFS_TIMEOUT_MS);
      else if (FINAL_STATE.test(state))
        endTask(state, state === 'FAILED' ? FAILED_TASK_TIMEOUT_MS : 0);
      else if (state !== 'RUNNING' && HELD_STATUS.test(`${state} ${reason}`)) {
        const status = `${state} (${reason})`;
        reportOnce(
          status,
          `Slurm job ${id} is ${status}. A job that is not released or corrected within ${BLOCKED_TIMEOUT_MINUTES} minutes is cancelled.`,
        );
        if (!isTimedOut((task.heldSince ??= performance.now()))) continue;
        await client.cancelTask(id);
        endTask(`cancelled after ${BLOCKED_TIMEOUT_MINUTES} minutes as ${status}`);
      } else {
        delete task.heldSince;
        if (state === 'PENDING' && !ROUTINE_REASON.test(reason))
          reportOnce(reason, `Slurm job ${id} is PENDING (${reason}).`);
      }
    }
  }

  await cancelAndWait(client);
  try {
    await submitJobs();
    const startTime = performance.now();
    for (let responseTime = startTime; activeTasks.size > 0 || submittedCount < jobs.length;) {
      await waitForNextPoll(startTime, signal);
      // A controller that is restarting does not respond, while its jobs keep running.
      const listedTasks = await client.listTasks().catch((error: unknown) => {
        if (isTimedOut(responseTime)) throw error;
      });
      if (!listedTasks) continue;
      responseTime = performance.now();
      await updateTasks(listedTasks);
      await submitJobs();
    }
  } catch (error) {
    await cancelAndWait(client);
    throw error;
  }
}
