/** Errors for command outcomes other than invalid input and bugs. */

/** The command completed, but a score threshold or a system requirement was not met. */
export class CheckFailedError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export class InterruptedError extends Error {
  constructor(readonly signal: 'SIGINT' | 'SIGTERM') {
    super(`stopped by ${signal}. Repeat the command to resume.`);
  }
}

/** Returns a signal that aborts on SIGINT or SIGTERM. A repeated signal terminates the process. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => controller.abort(new InterruptedError(signal)));
  }
  return controller.signal;
}
