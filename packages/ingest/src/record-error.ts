import { formatFirstIssue } from '@slotflow/core';
import type { z } from 'zod';

/** An error in one record. The reader adds the file and location, and may skip the record. */
export class RecordError extends Error {
  constructor(
    readonly reason: string,
    readonly remedy: string,
    /** The location of the invalid row, if the dialog has several rows. */
    readonly location?: string,
  ) {
    super(reason);
  }
}

/** A RecordError as JSON-serializable data. */
export interface RecordErrorData {
  readonly reason: string;
  readonly remedy: string;
  readonly place?: string | undefined;
}

/** Rethrows `error` unless it is a RecordError. */
export function toErrorData(error: unknown): RecordErrorData {
  if (!(error instanceof RecordError)) throw error;
  return { reason: error.reason, remedy: error.remedy, place: error.location };
}

/**
 * Parses `value` with `schema`, or throws a RecordError. `path` locates `value` within the record.
 */
export function parseRecord<T>(
  schema: z.ZodType<T>,
  value: unknown,
  ...path: (string | number)[]
): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  parsed.error.issues[0]!.path.unshift(...path);
  const reason = formatFirstIssue(parsed.error)
    .replace('Invalid input: ', '')
    .replace(/expected (\w+), received undefined/, 'missing (expected $1)');
  throw new RecordError(reason, 'Correct the record.');
}
