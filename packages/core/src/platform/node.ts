/** `#platform` in Node. browser.ts has the same exports. */
import { Buffer, isAscii } from 'node:buffer';
import { createRequire } from 'node:module';

import type * as Arrow from 'apache-arrow';

const require = createRequire(import.meta.url);
let library: typeof Arrow | undefined;

/** Loads Arrow lazily, because loading takes as long as scoring a test split from JSON. */
export function arrow(): typeof Arrow {
  return (library ??= require('apache-arrow') as typeof Arrow);
}

export function encodeUtf8(text: string): Uint8Array {
  return Buffer.from(text);
}

export function countUtf8Bytes(text: string): number {
  return Buffer.byteLength(text);
}

/** V8 copies slices below this length. A longer slice retains the entire column's string. */
const MIN_SHARED_SLICE_LENGTH = 13;

/** Returns a function that decodes a byte range of `data`, which holds `valueCount` strings. */
export function createUtf8Decoder(
  data: Uint8Array,
  valueCount: number,
): (start: number, end: number) => string {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  // Slicing text is several times as fast as decoding each value.
  const hasShortValues = bytes.length < 2 * MIN_SHARED_SLICE_LENGTH * valueCount;
  const asciiText = hasShortValues && isAscii(bytes) ? bytes.toString('latin1') : undefined;
  return (start, end) =>
    asciiText && end - start < MIN_SHARED_SLICE_LENGTH
      ? asciiText.slice(start, end)
      : bytes.toString('utf8', start, end);
}
