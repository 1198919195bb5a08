/** `slotflow task DIRECTORY`: the worker command that executors run. */
import { executeTask } from '@slotflow/runner';

import { withContext } from '../context.js';
import { TASK_WORKERS } from '../task-workers.js';

/** Sends SIGTERM to this process when the IPC channel to its parent closes. */
function stopIfOrphaned(): void {
  if (!process.send) return;
  const sendSigterm = (): boolean => process.kill(process.pid, 'SIGTERM');
  if (!process.connected) sendSigterm();
  process.once('disconnect', sendSigterm);
  process.channel?.unref();
}

export function runTaskCommand(directory: string): Promise<void> {
  return withContext({}, async (context) => {
    stopIfOrphaned();
    await executeTask(directory, context, async ({ kind, input, cores }) => {
      process.env.TF_NUM_INTRAOP_THREADS ??= String(cores);
      process.env.TF_NUM_INTEROP_THREADS ??= '1';
      const worker = await TASK_WORKERS[kind]!();
      await worker(input as never, directory, context);
    });
  });
}
