/** Functions common to the formats with several rows per dialog. */
import { isJsonObject, quoteText } from '@slotflow/core';

import { RecordError } from '../record-error.js';
import type { Boundary, RawRecord } from '../records/raw-record.js';
import type { Fields } from './format.js';

/** Applies `read` to each row, and attaches that row's location to any RecordError. */
export function mapRows<T extends object>(
  records: readonly RawRecord[],
  read: (row: Fields) => T,
): (T & { location: string })[] {
  return records.map(({ location, value, error: recordError }) => {
    try {
      if (recordError) throw recordError;
      if (!isJsonObject(value)) throw new RecordError('the row is not an object', 'Remove it.');
      return Object.assign(read(value), { location });
    } catch (error) {
      throw error instanceof RecordError
        ? new RecordError(error.reason, error.remedy, location)
        : error;
    }
  });
}

/**
 * Rows may have the same turn number if `getSubkey` differs, as for the two speakers of a round.
 */
export function sortByTurn<T extends { turn: number | undefined; location: string }>(
  rows: T[],
  getSubkey: (row: T) => string = () => '',
): T[] {
  if (rows.some((row) => row.turn === undefined)) return rows;
  const locations = new Map<string, string>();
  for (const row of rows) {
    const key = `${row.turn} ${getSubkey(row)}`;
    if (locations.has(key)) {
      throw new RecordError(
        `turn ${row.turn} of this dialog is also on ${locations.get(key)}`,
        'Remove the repeated row, or give each dialog a unique id.',
        row.location,
      );
    }
    locations.set(key, row.location);
  }
  return rows.toSorted((a, b) => a.turn! - b.turn!);
}

/** Throws a RecordError if a dialog id is reused after one of `boundaries`. */
export function rejectResumedDialog(
  records: readonly RawRecord[],
  boundaries: readonly Boundary[],
): void {
  const resumed = records.find(
    ({ resumesAfter }) => resumesAfter && boundaries.includes(resumesAfter),
  );
  if (!resumed) return;
  const boundary =
    resumed.resumesAfter === 'header' ? 'a repeated header' : 'the start of another part file';
  throw new RecordError(
    `the dialog id is used again after ${boundary} (it is first on ${records[0]!.location}), so two dialogs may share it`,
    'Give each dialog a unique id, or name the exports as separate files. If it is one dialog, add a turn column.',
    resumed.location,
  );
}

/** Also accepts the spreadsheet forms `3.0`, `3,00` and `3E+00`. */
export function parseTurnNumber(cell: string): number {
  const turn = cell === '' ? NaN : Number(cell.replace(/,(?=\d\d?$)/, '.'));
  if (Number.isInteger(turn)) return turn;
  throw new RecordError(
    `the turn ${quoteText(cell)} is not an integer`,
    'Number every row of the dialog, or remove the column to keep the order of the file.',
  );
}

/** Returns undefined for a blank `cell`. */
export function parseFlag(column: string, cell: string): boolean | undefined {
  if (cell === '') return undefined;
  if (/^(true|t|yes|y|1(\.0)?)$/i.test(cell)) return true;
  if (/^(false|f|no|n|0(\.0)?)$/i.test(cell)) return false;
  throw new RecordError(`${column} is ${quoteText(cell)}`, 'Write true or false.');
}
