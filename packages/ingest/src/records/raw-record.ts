import { formatMegabytes, LIMITS } from '@slotflow/core';

import type { InputFile } from '../files/input-file.js';
import { RecordError } from '../record-error.js';

/** One line, element, member or row of a file, before format-specific parsing. */
export interface RawRecord {
  /** The location in the file, such as `line 12` or `record 3`. */
  readonly location: string;
  readonly value: unknown;
  /** The record's key, if the file is one object keyed by id. */
  readonly key?: string | undefined;
  /** Set if this record is invalid but the following records are still readable. */
  readonly error?: RecordError | undefined;
  /** True for a CSV or sheet row, whose cells are all strings, including null markers. */
  readonly hasTextCells?: boolean;
  /** Set on the first row after a repeated header, and on the first row of a part file. */
  readonly boundary?: Boundary | undefined;
  /** Set by `groupRows` on a row whose dialog id was last used before a boundary. */
  readonly resumesAfter?: Boundary;
}

export type Boundary = 'header' | 'part';

export type JsonParser = (json: string) => unknown;

/**
 * Yields records in small batches, because awaiting each record would cost more than parsing it.
 */
export type RecordReader = (
  file: InputFile,
  parseJson?: JsonParser,
) => AsyncIterable<readonly RawRecord[]>;

export const RECORD_TOO_LARGE = new RecordError(
  `the record is larger than the limit of ${formatMegabytes(LIMITS.recordSize)}`,
  'Give each dialog a separate record, and check for an unclosed quote or bracket.',
);

export const RECORD_TOO_DEEP = new RecordError(
  `the record is nested deeper than the limit of ${LIMITS.nesting} levels`,
  'Flatten or remove the nested part.',
);
