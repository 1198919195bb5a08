/**
 * Parses in-memory JSON with `JSON.parse`. The streaming parser is loaded only to locate an error.
 */
import { InputError, quoteText } from '@slotflow/core';

import type { InputFile } from '../files/input-file.js';

/** Returns undefined if `text` is not valid JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Throws an InputError that says why `text`, the content of `file`, is not valid JSON. */
export async function throwSyntaxError(file: InputFile, text: string): Promise<never> {
  const firstCharacter = /\S/.exec(text)?.[0];
  if (!firstCharacter) {
    throw new InputError({ file: file.label, cause: 'it is empty', remedy: 'Write it again.' });
  }
  const { streamJson } = await import('../records/json-stream.js');
  const layout = firstCharacter === '[' ? 'array' : firstCharacter === '{' ? 'keyed' : 'sequence';
  for await (const records of streamJson(file, layout)) void records;
  throw new InputError({
    file: file.label,
    cause: 'this is not valid JSON',
    remedy: 'Write one JSON document, or one JSON object on each line.',
  });
}

/**
 * Throws an InputError if the top-level object has a duplicate key, which `JSON.parse` would
 * overwrite.
 */
export async function assertUniqueKeys(file: InputFile): Promise<void> {
  const { streamJson } = await import('../records/json-stream.js');
  const keys = new Set<string>();
  for await (const records of streamJson(file, 'keyed')) {
    for (const { key = '', location } of records) {
      if (keys.has(key)) throw createDuplicateIdError(key, file.label, location);
      keys.add(key);
    }
  }
}

export function createDuplicateIdError(id: string, file: string, record: string): InputError {
  return new InputError({
    file,
    record,
    cause: `dialog ${quoteText(id)} is duplicated`,
    remedy: 'Keep one entry per dialog. Where splits share ids, write JSON Lines with a "split".',
  });
}
