/** Loads prediction, gold state and variant files into memory. */
import { constants } from 'node:buffer';
import { stat } from 'node:fs/promises';

import { formatMegabytes, InputError, LIMITS } from '@slotflow/core';

import { createDiskError } from '../files/disk-files.js';
import { gunzipFile, type InputFile, isGzipFile, openDiskFile } from '../files/input-file.js';
import { EncodingError, readLeadingText } from '../files/text.js';

const MAX_FILE_SIZE = Math.min(LIMITS.stateFile, constants.MAX_STRING_LENGTH);
/** Larger gzip output is measured and then decompressed again, so a zip bomb uses little memory. */
const MAX_BUFFERED_GUNZIP_SIZE = 64 * 2 ** 20;

/**
 * Returns the decompressed content of `path`, checked against the size limit. A pipe is read only
 * once.
 */
export async function loadFileIntoMemory(path: string): Promise<InputFile> {
  const stats = await stat(path).catch((error: Error) => {
    throw createDiskError(path, error);
  });
  if (stats.isDirectory()) {
    throw new InputError({ file: path, cause: 'it is a directory', remedy: 'Name a file in it.' });
  }
  if (stats.size > MAX_FILE_SIZE) throw createSizeError(path);
  const file = await bufferFile(openDiskFile({ path, name: path, size: stats.size }));
  return (await isGzipFile(file)) ? bufferFile(gunzipFile(file), MAX_BUFFERED_GUNZIP_SIZE) : file;
}

/** Returns an in-memory copy, or `file` itself if its content exceeds `maxBufferedSize` bytes. */
async function bufferFile(file: InputFile, maxBufferedSize = Infinity): Promise<InputFile> {
  const chunks: Buffer[] = [];
  let size = 0;
  // A progress callback marks a full pass, which decompresses in larger chunks.
  for await (const chunk of file.readChunks(() => {})) {
    size += chunk.length;
    if (size > MAX_FILE_SIZE) throw createSizeError(file.label);
    if (size <= maxBufferedSize) chunks.push(chunk);
  }
  if (size > maxBufferedSize) return file;
  return {
    ...file,
    size,
    path: undefined,
    async *readChunks() {
      yield* chunks;
    },
  };
}

function createSizeError(file: string): InputError {
  return new InputError({
    file,
    cause: `it holds more than the limit of ${formatMegabytes(LIMITS.stateFile)}`,
    remedy: 'Divide it, and score each part.',
  });
}

export async function readFullText(file: InputFile): Promise<string> {
  try {
    return (await readLeadingText(file, Infinity)).text;
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    // The `encoding` setting, which the original remedy names, applies only to corpora.
    throw new InputError({ ...error.problem, remedy: 'Unpack it, or save it as UTF-8.' });
  }
}
