import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

import { createCorruptFileError, type InputFile, readIntoMemory } from '../files/input-file.js';
import { parseExactJson } from './exact-json.js';
import { prepareRowConverter } from './parquet-values.js';
import type { RawRecord } from './raw-record.js';
import { formatTimestamp } from './typed-values.js';

const decoder = new TextDecoder();

const parsers = {
  // Spark's INT96 timestamps have no annotation for `prepareRowConverter` to remove.
  timestampFromNanoseconds: (nanoseconds: bigint) => formatTimestamp(nanoseconds),
  jsonFromBytes: (bytes?: Uint8Array) => bytes && parseExactJson(decoder.decode(bytes)),
};

/** Yields the rows of a Parquet file, with one row group in memory at a time. */
export async function* readParquetRows(input: InputFile): AsyncGenerator<RawRecord[]> {
  try {
    const file = input.path ? await asyncBufferFromFile(input.path) : await readIntoMemory(input);
    const metadata = await parquetMetadataAsync(file);
    const convertRow = prepareRowConverter(metadata);
    const options = { file, metadata, compressors, parsers, utf8: false };
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      const rows = await parquetReadObjects({ ...options, rowStart, rowEnd });
      yield rows.map((row, i) => ({ location: `row ${rowStart + i + 1}`, value: convertRow(row) }));
      rowStart = rowEnd;
    }
  } catch (error) {
    throw createCorruptFileError(input.label, 'the Parquet file is cut off or damaged', error);
  }
}
