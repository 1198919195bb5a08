/** Reads MultiWOZ's auxiliary files: split lists and acts. */
import { formatMegabytes, InputError, LIMITS, quoteText, type Split } from '@slotflow/core';

import { parseListFileSplit } from './files/file-names.js';
import type { InputFile } from './files/input-file.js';
import { readLeadingText } from './files/text.js';
import type { RecordFile } from './scan-inputs.js';

/** Normalizes `SNG0073.json`, `SNG0073` and `sng0073` to the same id. */
export function normalizeId(id: string): string {
  return id.toLowerCase().replace(/\.json$/, '');
}

/** Tracks the ids that list files name and that no dialog has. */
export class UnmatchedIds {
  /** Maps a normalized id to the id as listed, or to undefined after a dialog matches it. */
  private readonly listedIds = new Map<string, string | undefined>();

  addListedId(id: string): void {
    this.listedIds.getOrInsert(normalizeId(id), id);
  }

  markMatched(id: string | undefined): void {
    if (id && this.listedIds.size > 0 && this.listedIds.has(normalizeId(id)))
      this.listedIds.set(normalizeId(id), undefined);
  }

  listIds(): string[] {
    return [...this.listedIds.values()].filter((id) => id !== undefined);
  }
}

/** Returns the split of each listed dialog, by normalized id. */
export async function readListFiles(
  files: readonly InputFile[],
  unmatchedIds: UnmatchedIds,
): Promise<Map<string, Split>> {
  const splits = new Map<string, Split>();
  for (const file of files) {
    const split = parseListFileSplit(file.name)!;
    const createError = (cause: string, remedy: string, record?: string): InputError =>
      new InputError({ file: file.label, record, cause, remedy });
    const { text, isComplete } = await readLeadingText(file, LIMITS.recordSize);
    if (!isComplete)
      throw createError(
        `the list is over ${formatMegabytes(LIMITS.recordSize)}`,
        'Put splits in the records.',
      );
    if (text.trim() === '')
      throw createError('the list is empty', 'Write one id a line, or remove it.');
    for (const [index, line] of text.split('\n').entries()) {
      // Brackets, quotes and commas also delimit ids, because a `.json` list file may be a JSON
      // array.
      for (const id of line.match(/[^\s[\]",]([^[\]",]*[^\s[\]",])?/g) ?? []) {
        const previousSplit = splits.get(normalizeId(id)) ?? split;
        if (previousSplit !== split) {
          throw createError(
            `${quoteText(id)} is also listed as ${previousSplit}`,
            'List it once.',
            `line ${index + 1}`,
          );
        }
        splits.set(normalizeId(id), split);
        unmatchedIds.addListedId(id);
      }
    }
  }
  return splits;
}

/**
 * Returns each dialog's acts by normalized id, as JSON text, which uses much less memory than
 * objects.
 */
export async function readActFiles(files: readonly RecordFile[]): Promise<Map<string, string>> {
  const acts = new Map<string, string>();
  for (const { file, read } of files) {
    for await (const records of read(file)) {
      for (const { key, value } of records) acts.set(normalizeId(key!), JSON.stringify(value));
    }
  }
  return acts;
}
