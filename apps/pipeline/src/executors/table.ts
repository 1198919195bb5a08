import type { Executor } from '@slotflow/runner';

/** Executors by name. `--help` imports this module, so each executor is imported lazily. */
export const EXECUTORS = {
  local: async (): Promise<Executor> => (await import('@slotflow/runner')).runLocally,
  slurm: async (): Promise<Executor> => (await import('@slotflow/runner')).runOnSlurm,
};

export type ExecutorName = keyof typeof EXECUTORS;
