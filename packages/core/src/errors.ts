export interface InputProblem {
  /** The invalid file or directory. An archive member is written `archive.zip/member`. */
  readonly file?: string | undefined;
  /** The location in the file, such as `line 12` or `record 3 (id "d7")`. */
  readonly record?: string | undefined;
  /** The cause of the error, as a clause with no final period. */
  readonly cause: string;
  /** The suggested fix, as a sentence. */
  readonly remedy: string;
}

/**
 * An error in the user's files or options. The CLI prints only its message and exits with code 2.
 */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(readonly problem: InputProblem) {
    const location = [problem.file, problem.record].filter(Boolean).join(', ');
    super(`${location ? `${location}: ` : ''}${problem.cause}. ${problem.remedy}`);
  }
}

/** Formats the first issue of a zod error as the `cause` of an InputError. */
export function formatFirstIssue(error: {
  readonly issues: readonly { path: readonly PropertyKey[]; message: string }[];
}): string {
  const { path, message } = error.issues[0]!;
  return path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message;
}

/** Returns a system error's message without the syscall and path: `EACCES: permission denied`. */
export function formatSystemError(error: unknown): string {
  return (error as Error).message.split(',')[0]!;
}

/** Whether `error.code` is one of `codes`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
