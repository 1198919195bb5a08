import { readFile, writeFile } from 'node:fs/promises';

import type { z } from 'zod';

import { formatFirstIssue, hasCode, InputError } from './errors.js';
import { replaceFile } from './replace-file.js';
import { isJsonObject } from './state.js';

/** The version of the stored corpus and model formats that this release writes. */
export const FORMAT_VERSION = 1;

/**
 * Reads and validates a small JSON file. `remedy` is included in the error if the file is invalid.
 */
export async function readJsonFile<T>(
  file: string,
  schema: z.ZodType<T>,
  remedy: string,
): Promise<T> {
  let json: unknown;
  try {
    json = JSON.parse(await readFile(file, 'utf8'));
  } catch (error) {
    const missing = hasCode(error, 'ENOENT', 'ENOTDIR');
    const cause = missing ? 'no such file' : `it cannot be read (${(error as Error).message})`;
    throw new InputError({ file, cause, remedy });
  }
  if (isJsonObject(json) && Number(json.formatVersion) > FORMAT_VERSION) {
    throw new InputError({
      file,
      cause: `it has format version ${json.formatVersion}, and this release reads up to ${FORMAT_VERSION}`,
      remedy: 'Upgrade Slotflow.',
    });
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success)
    throw new InputError({ file, cause: formatFirstIssue(parsed.error), remedy });
  return parsed.data;
}

/** Serializes `value` as indented JSON with a trailing newline. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A replacer for `JSON.stringify`, which would throw on Arrow's and Parquet's 64-bit integers. */
export function replaceBigints(_: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value;
}

export async function writeJsonFile(file: string, value: unknown): Promise<void> {
  await replaceFile(file, (partialPath) => writeFile(partialPath, formatJson(value)));
}
