/** Builds commands and measures their time and memory. */
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export type Command = readonly [program: string, ...args: string[]];

export interface Cost {
  readonly seconds: number;
  readonly cpuSeconds: number;
  /** Peak resident memory of the largest process. */
  readonly megabytes: number;
}

export interface Measurement extends Cost {
  readonly stdout: string;
}

export function getReferenceScriptPath(name: string): string {
  return fileURLToPath(new URL(`../../reference/${name}`, import.meta.url));
}

export function createSlotflowCommand(...args: string[]): Command {
  const bin = new URL('../../../apps/pipeline/bin/slotflow.js', import.meta.url);
  return [process.execPath, fileURLToPath(bin), ...args];
}

export function redirectStdin(file: string, command: Command): Command {
  return ['sh', '-c', 'exec "$@" < "$0"', file, ...command];
}

/**
 * Returns a command that runs a TypeScript module in a child process, to isolate its peak memory.
 */
export function createScriptCommand(module: URL, ...args: string[]): Command {
  return [process.execPath, '--import', import.meta.resolve('tsx'), fileURLToPath(module), ...args];
}

export async function withTemporaryDirectory<T>(
  callback: (directory: string) => Promise<T>,
): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), 'slotflow-benchmark-'));
  try {
    return await callback(directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

interface MeasureOptions {
  /** The stage cache directory. Default: an empty temporary directory. */
  readonly cache?: string | undefined;
  /** Shows the command's stderr. */
  readonly progress?: boolean;
}

/** Runs a command. It throws if the command fails. */
export function measureCommand(
  command: Command,
  { cache, progress }: MeasureOptions = {},
): Promise<Measurement> {
  return withTemporaryDirectory(async (directory) => {
    const result = join(directory, 'cost.json');
    // nx forces color output, whose escape codes would break the parsing of printed numbers.
    const env = {
      ...process.env,
      FORCE_COLOR: undefined,
      SLOTFLOW_CACHE: cache ?? join(directory, 'cache'),
    };
    const execution = promisify(execFile)(
      'python3',
      [getReferenceScriptPath('measure.py'), result, ...command],
      { env, maxBuffer: 2 ** 29 },
    );
    if (progress) execution.child.stderr!.pipe(process.stderr);
    const { stdout } = await execution;
    return { ...(JSON.parse(await readFile(result, 'utf8')) as Cost), stdout };
  });
}
