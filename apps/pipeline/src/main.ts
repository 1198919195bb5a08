import { constants } from 'node:os';

import { CommanderError } from 'commander';

import { replaceOptionsWithFlags } from './option-flags.js';
import { createProgram } from './program.js';

/** Commands whose only output is a stream on stdout. They exit when a write fails. */
const STREAMING_COMMANDS = new Set<string | undefined>(['export', 'track']);

/**
 * A failed write to stdout or stderr never masks the command's own exit code. EPIPE is not a failure,
 * as a reader such as `head` closes the pipe early. Any other stdout error turns exit code 0 into 1.
 */
function handleOutputErrors(isStreaming: () => boolean): void {
  let stdoutError: Error | undefined;
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') stdoutError ??= error;
    if (isStreaming()) process.exit(process.exitCode ?? 0);
  });
  process.once('exit', (exitCode) => {
    if (exitCode !== 0 || !stdoutError) return;
    process.stderr.write(
      `slotflow: stdout cannot be written (${stdoutError.message}). Free space there or redirect it elsewhere, and repeat the command.\n`,
    );
    process.exitCode = 1;
  });
}

/**
 * Runs the command. Returns 0, 2 for invalid input, 3 for a missed threshold, or 1 for other
 * errors.
 */
export async function main(argv: readonly string[]): Promise<number> {
  const program = createProgram();
  handleOutputErrors(() => STREAMING_COMMANDS.has(program.args[0]));
  try {
    await program.parseAsync(argv);
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const { InterruptedError, CheckFailedError } = await import('./outcomes.js');
    const { InputError } = await import('@slotflow/core');
    const { escapeLines } = await import('./reporter.js');
    const { ExecutionError } = await import('@slotflow/runner');
    const reportFailure = (code: number, message = (error as Error).message): number => {
      process.stderr.write(`slotflow: ${escapeLines(message)}\n`);
      return code;
    };
    if (error instanceof InputError) {
      // Only `remedy` is rewritten, as the other fields may quote the user's text.
      const { remedy } = error.problem;
      return reportFailure(
        2,
        error.message.slice(0, error.message.length - remedy.length) +
          replaceOptionsWithFlags(remedy),
      );
    }
    if (error instanceof ExecutionError) return reportFailure(1);
    if (error instanceof CheckFailedError) return reportFailure(error.exitCode);
    if (error instanceof InterruptedError)
      return reportFailure(128 + constants.signals[error.signal]);
    // A system call error, such as ENOSPC or EACCES, needs no stack trace.
    if (error instanceof Error && 'syscall' in error) return reportFailure(1);
    throw error;
  }
}
