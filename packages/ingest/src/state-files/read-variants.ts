import { InputError, isJsonObject, quoteText } from '@slotflow/core';

import { loadFileIntoMemory, readFullText } from './in-memory-file.js';
import { throwSyntaxError, tryParseJson } from './json-document.js';

/** Maps a gold value to the other spellings that count as correct. */
export type Variants = ReadonlyMap<string, readonly string[]>;

const REMEDY =
  'Write {"gold value": ["variant", ...]}, or name a TripPy file that has "label_maps".';

/** Reads `{value: [variant, ...]}`, alone or as the `label_maps` of a TripPy configuration. */
export async function readVariants(file: string): Promise<Variants> {
  const content = await loadFileIntoMemory(file);
  const text = await readFullText(content);
  const json = tryParseJson(text);
  if (json === undefined) await throwSyntaxError(content, text);
  const lists = isJsonObject(json) && isJsonObject(json.label_maps) ? json.label_maps : json;
  if (!isJsonObject(lists)) {
    throw new InputError({ file, cause: 'it holds no variant lists', remedy: REMEDY });
  }
  return new Map(
    Object.entries(lists).map(([value, rawVariants]) => {
      const variants: unknown[] = [rawVariants].flat();
      if (variants.every((variant) => typeof variant !== 'object')) {
        return [value, variants.map(String)];
      }
      const record = `value ${quoteText(value)}`;
      throw new InputError({ file, record, cause: 'expected a list of strings', remedy: REMEDY });
    }),
  );
}
