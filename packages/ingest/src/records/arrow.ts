import { type FileHandle, open } from 'node:fs/promises';
import { createRequire } from 'node:module';

import { arrow, type Dialog, dialogTable } from '@slotflow/core';
import type * as Arrow from 'apache-arrow';
import { decompressZstd } from 'hyparquet-compressors';
import type * as Lz4 from 'lz4-napi';

import { createCorruptFileError, type InputFile, readIntoMemory } from '../files/input-file.js';
import { decodeColumn } from './arrow-values.js';
import type { RawRecord } from './raw-record.js';

const { compressionRegistry, CompressionType, RecordBatchReader, util } = arrow();
const require = createRequire(import.meta.url);

/** Yields the rows of an Arrow IPC (Feather) file, with one batch in memory at a time. */
export async function* readArrowFileRows(file: InputFile): AsyncGenerator<RawRecord[]> {
  await using handle = file.path === undefined ? undefined : await open(file.path);
  yield* readRows(file, async function* () {
    yield openFileReader(file, handle);
  });
}

export async function readArrowColumnNames(file: InputFile): Promise<string[]> {
  await using handle = file.path === undefined ? undefined : await open(file.path);
  const reader = await openFileReader(file, handle);
  return (await reader.open()).schema.names.map(String);
}

async function openFileReader(
  file: InputFile,
  handle: FileHandle | undefined,
): Promise<Arrow.RecordBatchReader> {
  const reader = handle
    ? await RecordBatchReader.from(handle)
    : RecordBatchReader.from(new Uint8Array(await readIntoMemory(file)));
  // A file truncated before its footer opens as a stream, which would end early without an error.
  if (!reader.isFile()) throw new Error('it has no footer');
  return reader;
}

/**
 * Yields the rows of one or more concatenated Arrow IPC streams, the format of Hugging Face
 * datasets.
 */
export async function* readArrowStreamRows(file: InputFile): AsyncGenerator<RawRecord[]> {
  const bytes = file.readChunks()[Symbol.asyncIterator]();
  try {
    yield* readRows(file, () => RecordBatchReader.readAll({ [Symbol.asyncIterator]: () => bytes }));
  } finally {
    await bytes.return?.();
  }
}

async function* readRows(
  file: InputFile,
  openReaders: () => AsyncIterable<Arrow.RecordBatchReader>,
): AsyncGenerator<RawRecord[]> {
  registerCodecs();
  let row = 0;
  try {
    for await (const reader of openReaders()) {
      for await (const batch of reader) {
        const values = util.compareSchemas(batch.schema, dialogTable.schema)
          ? decodeStoredDialogs(batch)
          : decodeColumn(batch.data);
        yield values.map((value) => ({ location: `row ${++row}`, value }));
      }
    }
  } catch (error) {
    throw createCorruptFileError(file.label, 'the Arrow file is cut off or damaged', error);
  }
}

function decodeStoredDialogs(batch: Arrow.RecordBatch): (Dialog & { states: 'full' })[] {
  if (batch.numRows === 0) return [];
  return dialogTable.toRows(batch).map((dialog) => ({ ...dialog, states: 'full' }));
}

/** Registers LZ4 and Zstandard, because pandas and pyarrow compress Feather files by default. */
function registerCodecs(): void {
  const codecs = [
    [CompressionType.LZ4_FRAME, decompressLz4],
    [CompressionType.ZSTD, decompressZstd],
  ] as const;
  for (const [type, decode] of codecs) {
    if (compressionRegistry.get(type)) continue;
    // Copy the output, because Arrow requires each buffer to start at an aligned offset.
    compressionRegistry.set(type, { decode: (bytes) => new Uint8Array(decode(bytes)) });
  }
}

/** Decompresses `frame` and verifies its checksums. The native addon is loaded on first use. */
function decompressLz4(frame: Uint8Array): Uint8Array {
  const lz4 = require('lz4-napi') as typeof Lz4;
  return lz4.decompressFrameSync(Buffer.from(frame.buffer, frame.byteOffset, frame.length));
}
