/** Parsers for ids, cells and slot values that several formats use. */
import { z } from 'zod';

import { RecordError } from '../record-error.js';

/** Rejects a number above 2^53, because only native formats are parsed with `parseExactJson`. */
export const idSchema = z
  .union(
    [z.string().regex(/\S/, 'it is blank'), z.int('put so large a number in quotes'), z.bigint()],
    {
      error: ({ input }) => `${input === undefined ? 'missing; ' : ''}expected text or an integer`,
    },
  )
  .transform(String);

/** Parses a missing value as `""`. */
export const optionalText = z
  .union([z.string(), z.number(), z.bigint(), z.boolean()])
  .nullish()
  .transform((value) => String(value ?? ''));

/** Converts `cell` to a string: `""` for null, and ISO 8601 for a date. */
export function getCellText(cell: unknown): string {
  if (typeof cell === 'string') return cell;
  if (cell === undefined || cell === null || Number.isNaN(cell)) return '';
  if (cell instanceof Date) return cell.toJSON()?.replace(/(T00:00:00)?\.000Z$/, '') ?? '';
  if (typeof cell !== 'object') return String(cell);
  throw new RecordError(
    'a cell holds a list or an object where text is expected',
    'Cast the column to text, or map a path within it, such as author.type, in the setting ingest.columns.',
  );
}

/** Splits `value` on `separator` and removes the parts that are in `unset`. */
export function splitAlternatives(
  value: string,
  separator: RegExp,
  unset: readonly string[],
): string[] {
  if (unset.includes(value)) return [];
  const parts = separator.test(value) ? value.split(separator).map((part) => part.trim()) : [value];
  return parts.filter((part) => part !== '' && !unset.includes(part.trim().toLowerCase()));
}

/** Returns `""` for a missing or structured timestamp. */
export function getTimestampText(cell: unknown): string {
  return typeof cell === 'object' && !(cell instanceof Date) ? '' : getCellText(cell).trim();
}

export const ENGLISH_DONTCARE = ['dont care', "don't care", "do n't care", 'do not care'];
