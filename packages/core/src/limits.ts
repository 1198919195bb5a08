import { InputError } from './errors.js';

/** Input size limits that bound memory use. Public corpora are far below each limit. */
export const LIMITS = {
  /** The maximum number of characters in one JSON record or one table row. */
  recordSize: 16 * 2 ** 20,
  /** The maximum nesting depth of arrays and objects in one JSON record. */
  nesting: 64,
  /** The maximum length of an utterance, in UTF-16 code units. */
  utteranceLength: 100_000,
  /** The maximum number of user utterances in one dialog. */
  rounds: 5000,
  /** The maximum number of set slots in one state. */
  stateSlots: 1000,
  /** The maximum number of rows buffered for incomplete interleaved dialogs. */
  openRows: 1_000_000,
  /**
   * The maximum compression ratio of an archive whose decompressed size exceeds `unpackedFloor`.
   */
  unpackedRatio: 500,
  unpackedFloor: 64 * 2 ** 20,
  /**
   * The maximum size in bytes of an archived Parquet or Arrow file, which must be unpacked into
   * memory.
   */
  packedColumnar: 512 * 2 ** 20,
  /**
   * The maximum unpacked size in bytes of a state file, which is read into one string. This is V8's
   * maximum string length.
   */
  stateFile: 512 * 2 ** 20,
  /** The maximum product of the lengths of two values that a protocol matches fuzzily. */
  fuzzyPairs: 1_000_000,
} as const;

/** Returns the maximum allowed decompressed size for `packedBytes` of compressed data. */
export function getMaxUnpackedBytes(packedBytes: number): number {
  return Math.max(LIMITS.unpackedFloor, LIMITS.unpackedRatio * packedBytes);
}

export function createZipBombError(file: string): InputError {
  return new InputError({
    file,
    cause: `it unpacks to more than the limit of ${LIMITS.unpackedRatio} times its size`,
    remedy: 'If you trust it, unpack it and name the result.',
  });
}

/** Formats a limit with thousands separators, for error messages. */
export function formatLimit(name: keyof typeof LIMITS): string {
  return LIMITS[name].toLocaleString('en');
}

export function formatMegabytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MB`;
}
