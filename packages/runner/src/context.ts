import type { Executor } from './executors/executor.js';
import type { Reporter } from './reporter.js';

export interface StageRecord {
  readonly name: string;
  readonly seconds: number;
  readonly cached: boolean;
}

/** The state that the stages of one run share. */
export interface RunContext {
  readonly reporter: Reporter;
  readonly signal: AbortSignal;
  /** The stages that have ended so far. */
  readonly stages: StageRecord[];
  /** Holds the locks that keep cache entries from being pruned. Dispose of it when the run ends. */
  readonly resources: AsyncDisposableStack;
}

/** How tasks are distributed over processes and machines. It changes no output. */
export interface Execution {
  readonly executor: Executor;
  /** A command that calls `executeTask`. The task's directory is appended as its last argument. */
  readonly taskCommand: readonly [string, ...string[]];
  /** The maximum number of concurrent tasks. Default: the executor's capacity. */
  readonly jobs?: number | undefined;
  /** The number of cores for each task. Default: 1. */
  readonly cores?: number | undefined;
}

export interface TaskContext extends Pick<RunContext, 'reporter' | 'signal'> {
  readonly execution: Execution;
}
