import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { availableParallelism } from 'node:os';

import pLimit from 'p-limit';

import type { ExecutorOptions, Job } from './executor.js';

async function runJob({ command, log }: Job, signal: AbortSignal): Promise<string> {
  await using output = await open(log, 'w');
  signal.throwIfAborted();
  // The IPC channel closes if this process is killed, so the job can detect that it is orphaned.
  const child = spawn(command[0], command.slice(1), {
    stdio: ['ignore', output.fd, output.fd, 'ipc'],
  });
  const terminateChild = (): boolean => child.kill('SIGTERM');
  signal.addEventListener('abort', terminateChild);
  const [code, exitSignal] = await once(child, 'exit');
  signal.removeEventListener('abort', terminateChild);
  return exitSignal ? `killed by ${exitSignal}` : `exit code ${code}`;
}

/** Runs each of `jobs` as a local child process. */
export async function runLocally(
  jobs: readonly Job[],
  { maxConcurrency, cores, signal, onEnd }: ExecutorOptions,
): Promise<void> {
  const limit = pLimit(maxConcurrency ?? Math.max(1, Math.floor(availableParallelism() / cores)));
  const results = await Promise.allSettled(
    jobs.map((job, index) =>
      limit(async () => {
        // Each job gets a separate signal, as Node warns of a leak above ten listeners.
        if (!signal.aborted) onEnd(index, await runJob(job, AbortSignal.any([signal])));
      }),
    ),
  );
  signal.throwIfAborted();
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
