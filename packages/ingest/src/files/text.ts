import { InputError } from '@slotflow/core';

import type { InputFile } from './input-file.js';

/** The bytes of the file are not text in the encoding that was assumed. */
export class EncodingError extends InputError {}

export const ENCODING_REMEDY =
  'Name its encoding, as in --encoding windows-1252 or --encoding utf-16le, or save it as UTF-8.';

/**
 * Yields the file's text in chunks, without a byte order mark and with line endings normalized to
 * LF.
 */
export function readTextChunks(file: InputFile): AsyncGenerator<string> {
  return normalizeLineEndings(readRawTextChunks(file));
}

/** Yields text chunks with line endings unchanged, for parsers that treat them as whitespace. */
export async function* readRawTextChunks(file: InputFile): AsyncGenerator<string> {
  try {
    yield* decodeChunks(file, true);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new EncodingError({
      file: file.label,
      record: `line ${await findInvalidByteLine(file)}`,
      cause: `the text is not valid ${file.encoding ?? 'UTF-8'}`,
      remedy: `${ENCODING_REMEDY} If it is cut off, copy it again.`,
    });
  }
}

async function* decodeChunks(file: InputFile, fatal: boolean): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of file.readChunks()) {
    decoder ??= await createDecoder(chunk, file.encoding, fatal);
    const text = decoder.decode(chunk, { stream: true });
    if (text !== '') yield text;
  }
  yield decoder?.decode() ?? '';
}

/** UTF-8 skips the encodings library, whose load time would slow down `slotflow score`. */
async function createDecoder(
  firstChunk: Buffer,
  encoding: string | undefined,
  fatal: boolean,
): Promise<InstanceType<typeof TextDecoder>> {
  // A UTF-16 byte order mark starts with 0xfe or 0xff.
  if (encoding === undefined && firstChunk[0]! < 0xfe) return new TextDecoder('utf-8', { fatal });
  const library = await import('@exodus/bytes/encoding.js');
  return new library.TextDecoder(library.getBOMEncoding(firstChunk) ?? encoding, { fatal });
}

async function* normalizeLineEndings(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let followsCarriageReturn = false;
  for await (let text of chunks) {
    if (followsCarriageReturn && text.startsWith('\n')) text = text.slice(1);
    followsCarriageReturn = text.endsWith('\r');
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
}

/** The decoder's error has no position, so a second pass searches for U+FFFD. */
async function findInvalidByteLine(file: InputFile): Promise<number> {
  let line = 1;
  for await (const text of normalizeLineEndings(decodeChunks(file, false))) {
    const index = text.indexOf('\ufffd');
    line += countLineEnds(index < 0 ? text : text.slice(0, index));
    if (index >= 0) break;
  }
  return line;
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++;
  return count;
}

/**
 * Reads chunks until the text has at least the requested length, and reports whether the end of the
 * file was reached.
 */
export async function readLeadingText(
  file: InputFile,
  length: number,
): Promise<{ text: string; isComplete: boolean }> {
  let text = '';
  for await (const chunk of readTextChunks(file)) {
    text += chunk;
    if (text.length >= length) return { text, isComplete: false };
  }
  return { text, isComplete: true };
}
