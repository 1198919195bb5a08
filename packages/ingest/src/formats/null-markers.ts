/** The text that databases, spreadsheets, R and pandas write into a table for a missing value. */
import { formatSlotLabel, quoteText, type Utterance } from '@slotflow/core';

import { RecordError } from '../record-error.js';
import { findValueRange } from './offsets.js';

const NULL_MARKERS = new Set(['\\N', '#N/A', '#NULL!', '<NA>', 'NaT']);
/** Markers that are also valid values: `NA` is North America or Namibia, and `Null` a surname. */
const AMBIGUOUS_MARKERS = new Set(['NULL', 'null', 'NA', 'NaN', 'nan']);
/** Matches the prefix of every marker. Testing it first avoids a set lookup for most cells. */
const MARKER_PREFIX = /^(?:[\\#<]|[Nn][AUau])/;
const FORMULA_ERROR = /^#(REF!|VALUE!|DIV\/0!|NAME\?|NUM!)$/;

/** `canHoldValue` is false for a cell in which an ambiguous marker has no other meaning. */
export function isNullMarker(cell: string, canHoldValue: boolean): boolean {
  return (
    MARKER_PREFIX.test(cell) &&
    (NULL_MARKERS.has(cell) || (!canHoldValue && AMBIGUOUS_MARKERS.has(cell)))
  );
}

/** Throws a RecordError for a slot value that may be a null marker and that no utterance contains. */
export function rejectAmbiguousMarkers(rows: readonly (Utterance & { location: string })[]): void {
  const confirmedValues = new Set<string>();
  for (const { state = [], location } of rows) {
    for (const entry of state) {
      const value = entry.values[0]!;
      if (!MARKER_PREFIX.test(value)) continue;
      if (!AMBIGUOUS_MARKERS.has(value) && !FORMULA_ERROR.test(value)) continue;
      if (confirmedValues.has(value)) continue;
      if (!rows.some(({ text }) => findValueRange(text, value))) {
        throw new RecordError(
          `${formatSlotLabel(entry)} is ${quoteText(value)}, which is not in the dialog's text and may mean a missing value`,
          `Set ingest.nullValues to [${quoteText(value)}] if it means unset, or to [] if it is a value.`,
          location,
        );
      }
      confirmedValues.add(value);
    }
  }
}
