import { fileURLToPath } from 'node:url';

import type { Execution, RunContext } from '@slotflow/runner';
import type { DeviceChoice } from '@slotflow/tensor';

import { EXECUTORS } from './executors/table.js';
import type { ExecutionFlags } from './flags.js';
import { createInterruptSignal } from './outcomes.js';
import { createReporter } from './reporter.js';
import { startRuntime } from './runtime.js';

const BIN = fileURLToPath(new URL('../bin/slotflow.js', import.meta.url));

/** The state that the stages of one command share. */
export interface Context extends RunContext {
  readonly device: DeviceChoice | undefined;
  readonly execution: Execution & Pick<ExecutionFlags, 'shards'>;
}

export async function withContext(
  flags: ExecutionFlags & { readonly device?: DeviceChoice | undefined },
  callback: (context: Context) => Promise<void>,
): Promise<void> {
  const { device, shards, executor = 'local', jobs, cores } = flags;
  const reporter = createReporter();
  const signal = createInterruptSignal();
  await using resources = new AsyncDisposableStack();
  try {
    // Checks for the GPU first, so that the check runs even if every stage is cached.
    if (device === 'gpu') await startRuntime({ device, reporter });
    const taskCommand = [process.execPath, BIN, 'task'] as const;
    const execution = { executor: await EXECUTORS[executor](), taskCommand, shards, jobs, cores };
    await callback({ reporter, signal, device, execution, stages: [], resources });
  } catch (error) {
    // SIGINT also terminates child processes, so the abort reason replaces their errors.
    throw signal.aborted ? signal.reason : error;
  } finally {
    reporter.finish();
  }
}
