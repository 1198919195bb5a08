/** The executor interface. An executor runs commands, and does not interpret their results. */

export interface Job {
  /** The program and its arguments. It inherits the caller's working directory and environment. */
  readonly command: readonly [string, ...string[]];
  /** The file that receives the job's stdout and stderr. */
  readonly log: string;
}

export interface ExecutorOptions {
  /** The name of the job group. Existing jobs with this name are orphans of a killed command. */
  readonly name: string;
  /** The maximum number of concurrent jobs. Default: the executor's capacity. */
  readonly maxConcurrency: number | undefined;
  /** The number of cores per job. */
  readonly cores: number;
  /** Whether each job needs a GPU. */
  readonly usesGpu: boolean;
  /** Aborting terminates every job, and waits for them to exit. */
  readonly signal: AbortSignal;
  readonly onNote: (text: string) => void;
  /**
   * `exitStatus` reports how the job ended, such as `exit code 1`. Files that it wrote on another machine
   * may take up to `outputTimeoutMs` to become visible here.
   */
  readonly onEnd: (index: number, exitStatus: string, outputTimeoutMs?: number) => void;
}

/** Resolves when every job has ended. */
export type Executor = (jobs: readonly Job[], options: ExecutorOptions) => Promise<void>;
