import { formatLimit, InputError, LIMITS } from '@slotflow/core';

import type { InputFile } from '../files/input-file.js';
import { IdTable } from '../id-table.js';
import type { Boundary, RawRecord, RecordReader } from './raw-record.js';

/** A file within both limits is parsed once and cached. A larger file is parsed twice. */
const MAX_CACHED_ROWS = 60_000;
const MAX_CACHED_CHUNKS = 512;

/**
 * Yields the rows of each dialog, ordered by first row, even if dialogs interleave. The first pass
 * counts each dialog's runs of consecutive rows, so the second buffers only incomplete dialogs.
 */
export async function* groupRows(
  file: InputFile,
  readRecords: RecordReader,
  getKey: (row: RawRecord) => string,
): AsyncGenerator<RawRecord[]> {
  const remainingRunCounts = new IdTable();
  let cachedChunks: (readonly RawRecord[])[] | undefined = [];
  let previousKey: string | undefined;
  let rowCount = 0;
  for await (const rows of readRecords(file)) {
    for (const key of rows.map(getKey)) {
      if (key !== previousKey) remainingRunCounts.update(key, (runCount) => runCount + 1);
      previousKey = key;
    }
    if ((rowCount += rows.length) > MAX_CACHED_ROWS || cachedChunks?.length === MAX_CACHED_CHUNKS)
      cachedChunks = undefined;
    cachedChunks?.push(rows);
  }

  const openDialogs = new Map<string, { rows: RawRecord[]; isLastRun: boolean; segment: number }>();
  // A segment is the rows between two boundaries.
  let segment: { index: number; firstKey?: string; boundary?: Boundary } = { index: 0 };
  let bufferedRowCount = 0;
  previousKey = undefined;
  for await (const rows of cachedChunks ?? readRecords(file)) {
    for (const row of rows) {
      const key = getKey(row);
      // A dialog continues across a boundary, unless the boundary is a header followed by the
      // segment's first id, which means that the ids restart.
      const isContinued =
        key === previousKey && (row.boundary !== 'header' || key !== segment.firstKey);
      if (row.boundary) segment = { index: segment.index + 1, boundary: row.boundary };
      segment.firstKey ??= isContinued ? undefined : key;
      if (key !== previousKey) {
        for (const [openKey, dialog] of openDialogs) {
          if (!dialog.isLastRun) break;
          openDialogs.delete(openKey);
          bufferedRowCount -= dialog.rows.length;
          yield dialog.rows;
        }
        const isLastRun = remainingRunCounts.update(key, (runCount) => runCount - 1) === 1;
        openDialogs.set(key, {
          rows: [],
          segment: segment.index,
          ...openDialogs.get(key),
          isLastRun,
        });
        previousKey = key;
      }
      const dialog = openDialogs.get(key)!;
      const isResumed = dialog.segment !== segment.index && !isContinued;
      dialog.rows.push(isResumed ? { ...row, resumesAfter: segment.boundary } : row);
      dialog.segment = segment.index;
      if (++bufferedRowCount <= LIMITS.openRows) continue;
      throw new InputError({
        file: file.label,
        record: row.location,
        cause: `more than the limit of ${formatLimit('openRows')} rows are buffered for incomplete dialogs`,
        remedy: 'Sort the rows by dialog id.',
      });
    }
  }
  for (const dialog of openDialogs.values()) yield dialog.rows;
}
