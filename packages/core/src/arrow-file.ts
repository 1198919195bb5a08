import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';

import type { RecordBatchFileWriter, Schema } from 'apache-arrow';

import { arrow } from '#platform';

import { hasCode, InputError } from './errors.js';
import { createSource, type Source } from './source.js';
import type { Batch, Table } from './table.js';

export interface ArrowFileWriter<Row> {
  /** Resolves once `batch` is flushed, which provides backpressure. */
  write(batch: Batch<Row>): Promise<void>;
  close(): Promise<void>;
}

/** Creates an Arrow IPC file at `path`, and its parent directory if needed. */
export async function createArrowFile<Row>(
  path: string,
  table: Table<Row>,
): Promise<ArrowFileWriter<Row>> {
  await mkdir(dirname(path), { recursive: true });
  const file = await open(path, 'w');
  const pending: Uint8Array[] = [];
  const writer = createChunkWriter(pending).reset(undefined, table.schema);
  const flushPendingChunks = (): Promise<void> => file.writeFile(Buffer.concat(pending.splice(0)));
  return {
    async write(batch) {
      writer.write(batch);
      await flushPendingChunks();
    },
    async close() {
      writer.finish();
      await flushPendingChunks().finally(() => file.close());
    },
  };
}

/**
 * Creates a writer that appends its bytes to `chunks`. Arrow's default sink has no backpressure.
 */
function createChunkWriter(chunks: Uint8Array[]): RecordBatchFileWriter {
  class ChunkWriter extends arrow().RecordBatchFileWriter {
    protected override _write(chunk: ArrayBufferView): this {
      chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      this._position += chunk.byteLength;
      return this;
    }
  }
  return new ChunkWriter();
}

export async function writeArrowFile<Row>(
  path: string,
  table: Table<Row>,
  batches: AsyncIterable<Batch<Row>>,
): Promise<void> {
  const file = await createArrowFile(path, table);
  try {
    for await (const batch of batches) await file.write(batch);
  } finally {
    await file.close();
  }
}

function formatSchema(schema: Schema): string {
  return schema.fields.map((field) => `${field.name}:${String(field.type)}`).join();
}

/** Streams the batches of Arrow IPC files with `table`'s schema, in the order of `paths`. */
export function readArrowFiles<Row>(
  paths: readonly string[],
  table: Table<Row>,
): Source<Batch<Row>> {
  return createSource(async function* () {
    for (const path of paths) {
      try {
        yield* readArrowFile(path, table);
      } catch (error) {
        const reason = hasCode(error, 'ENOENT')
          ? 'is missing'
          : 'is corrupt or has a different schema';
        throw new InputError({
          file: path,
          cause: `the Arrow file ${reason}`,
          remedy: 'Run the command that wrote it again.',
        });
      }
    }
  });
}

async function* readArrowFile<Row>(path: string, table: Table<Row>): AsyncGenerator<Batch<Row>> {
  await using file = await open(path);
  const reader = await (await arrow().RecordBatchReader.from(file)).open();
  // A file truncated before its footer opens as a stream, and would silently end early.
  if (!reader.isFile() || formatSchema(reader.schema) !== formatSchema(table.schema)) {
    throw new Error('unexpected Arrow file');
  }
  for await (const batch of reader) if (batch.numRows > 0) yield batch;
}
