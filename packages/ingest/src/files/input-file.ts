/** Exposes disk files and archive members as streams of decompressed bytes. */
import { createReadStream } from 'node:fs';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip, type ZlibOptions } from 'node:zlib';

import {
  createZipBombError,
  formatMegabytes,
  getMaxUnpackedBytes,
  hasCode,
  InputError,
  LIMITS,
} from '@slotflow/core';

import { createDiskError, type DiskFile } from './disk-files.js';

export interface InputFile {
  /** The path in error messages: the input path, followed by any archive member. */
  readonly label: string;
  /** The relative path that is written to outputs. */
  readonly name: string;
  /** The size on disk, in bytes. */
  readonly size: number;
  /** Set if the content is uncompressed on disk, which allows random access. */
  readonly path?: string | undefined;
  /** The encoding of text that has no byte order mark. Default: UTF-8. */
  readonly encoding?: string | undefined;
  /** Present for an xlsx workbook: the unpacked size that its zip directory declares. */
  readonly workbookSize?: number;
  /** Streams the content from the start. `onProgress` receives the fraction read, from 0 to 1. */
  readChunks(onProgress?: (fraction: number) => void): AsyncIterable<Buffer>;
}

const CHUNK_BYTES = 64 * 1024;
const DECOMPRESSION_CHUNK_BYTES = 2 ** 20;

export function openDiskFile({ path, name, size }: DiskFile): InputFile {
  return {
    label: path,
    name,
    size,
    path,
    async *readChunks(onProgress) {
      const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
      try {
        for await (const chunk of stream) {
          onProgress?.(stream.bytesRead / size);
          yield chunk as Buffer;
        }
      } catch (error) {
        throw error instanceof Error && 'syscall' in error ? createDiskError(path, error) : error;
      }
    },
  };
}

/** Returns at least the first `length` bytes, or all bytes of a shorter file. */
export async function readHead(file: InputFile, length = 8): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of file.readChunks()) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= length) break;
  }
  return head;
}

export function startsWithMagic(head: Buffer, magic: string): boolean {
  return head.toString('latin1', 0, magic.length) === magic;
}

export const ARROW_MAGIC = 'ARROW1';

export async function isGzipFile(file: InputFile): Promise<boolean> {
  return startsWithMagic(await readHead(file), '\x1f\x8b');
}

/**
 * Decompresses on the zlib thread pool. `isFullPass` enables a large read-ahead, which would be
 * wasted when only the header is read.
 */
export async function* decompressStream(
  compressed: AsyncIterable<Buffer>,
  createDecompressor: (options: ZlibOptions) => Transform,
  isFullPass: boolean,
): AsyncGenerator<Buffer> {
  const chunkSize = isFullPass ? DECOMPRESSION_CHUNK_BYTES : CHUNK_BYTES;
  const options = { chunkSize, highWaterMark: isFullPass ? 2 * chunkSize : undefined };
  const stream = createDecompressor(options);
  // An error in either stream is thrown by the loop below.
  pipeline(Readable.from(compressed, { objectMode: false }), stream, () => {});
  for await (const bytes of stream as AsyncIterable<Buffer>) {
    for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES)
      yield bytes.subarray(offset, offset + CHUNK_BYTES);
  }
}

/** Wraps the file and caches its first chunk, which format detection reads several times. */
export function cacheFirstChunk(file: InputFile): InputFile {
  let head: Buffer | undefined;
  return {
    ...file,
    async *readChunks() {
      let bytesToSkip = head?.length ?? 0;
      if (head) yield head;
      for await (const chunk of file.readChunks()) {
        head ??= chunk;
        if (chunk.length > bytesToSkip) yield chunk.subarray(bytesToSkip);
        bytesToSkip = Math.max(0, bytesToSkip - chunk.length);
      }
    },
  };
}

export function gunzipFile(file: InputFile): InputFile {
  return {
    ...file,
    path: undefined,
    async *readChunks(onProgress) {
      let size = 0;
      try {
        for await (const chunk of decompressStream(
          file.readChunks(onProgress),
          createGunzip,
          !!onProgress,
        )) {
          checkUnpackedSize(file.label, (size += chunk.length), file.size);
          yield chunk;
        }
      } catch (error) {
        if (!hasCode(error, 'Z_BUF_ERROR', 'Z_DATA_ERROR')) throw error;
        const reason = hasCode(error, 'Z_BUF_ERROR') ? 'cut off' : 'corrupt';
        throw createCorruptFileError(file.label, `the gzip data is ${reason}`, error);
      }
    },
  };
}

export function checkUnpackedSize(file: string, size: number, compressedSize: number): void {
  if (size > getMaxUnpackedBytes(compressedSize)) throw createZipBombError(file);
}

/** Converts a library's decoding error to an InputError. */
export function createCorruptFileError(file: string, cause: string, error: unknown): Error {
  if (error instanceof InputError || (error as Error).name === 'AbortError') return error as Error;
  // The message of a TypeError describes library internals, so it is omitted.
  const detail = (error as Error).message.split(/\.\s|\.?$|\n/)[0];
  return new InputError({
    file,
    cause: error instanceof TypeError ? cause : `${cause} (${detail})`,
    remedy: 'Copy or download the file again.',
  });
}

/**
 * Buffers the file, because Parquet and Arrow need random access, which a compressed stream lacks.
 */
export async function readIntoMemory(file: InputFile): Promise<ArrayBuffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file.readChunks()) {
    chunks.push(chunk);
    if ((size += chunk.length) <= LIMITS.packedColumnar) continue;
    throw new InputError({
      file: file.label,
      cause: `it is larger than the limit of ${formatMegabytes(LIMITS.packedColumnar)} for a Parquet, Arrow or xlsx file that is read into memory`,
      remedy: 'Unpack it and name the result.',
    });
  }
  return new Uint8Array(Buffer.concat(chunks)).buffer;
}
