import { type Command, type Cost, measureCommand } from './measure.js';
import type { PythonPackage } from './python.js';

export interface Trial extends Cost {
  /**
   * Returns the result, which must equal the other side's. It is called outside the timed section.
   */
  getAnswer(): unknown;
}

/** Runs the workload once. `out` is a path that does not exist yet, and is removed afterwards. */
export type Side = (out: string) => Promise<Trial>;

export interface BenchmarkContext {
  /** The directory of public corpora. */
  readonly data: string;
  /** An empty temporary directory, removed after the benchmark. */
  readonly directory: string;
  readonly python: string;
}

export interface Sides {
  readonly ours: Side;
  readonly peer: Side;
  /** Throws if the answers differ. Default: they must be deeply equal. */
  check?(ours: unknown, peer: unknown): void;
  /** For training benchmarks: the matrix multiplication FLOPs in Slotflow's timed section. */
  readonly matmulFlops?: number;
}

export interface Row {
  readonly work: string;
  readonly peer: string;
  /** The number of runs of each side. */
  readonly runs: number;
  readonly packages: readonly PythonPackage[];
  prepare(context: BenchmarkContext): Promise<Sides>;
}

/** Creates a side whose `command` warms up, times itself and prints `{"seconds", "answer"}`. */
export function createSelfTimedSide(command: Command): Side {
  return async () => {
    const { stdout, ...cost } = await measureCommand(command);
    const { seconds, answer } = JSON.parse(stdout) as { seconds: number; answer: unknown };
    return { ...cost, seconds, getAnswer: () => answer };
  };
}

/**
 * With this flag, Slotflow's side of a training benchmark prints its `matmulFlops` instead of a
 * time.
 */
export const COUNT_FLAG = '--count';

export async function runFlopCount(command: Command): Promise<number> {
  return Number((await measureCommand([...command, COUNT_FLAG])).stdout);
}
