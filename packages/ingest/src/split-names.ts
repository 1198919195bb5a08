import type { Split } from '@slotflow/core';

const SPELLINGS = new Map<string, Split>([
  ['train', 'train'],
  ['training', 'train'],
  ['dev', 'dev'],
  ['development', 'dev'],
  ['val', 'dev'],
  ['valid', 'dev'],
  ['validate', 'dev'],
  ['validation', 'dev'],
  ['test', 'test'],
  ['testing', 'test'],
]);

export function parseSplitName(word: string): Split | undefined {
  return SPELLINGS.get(word.trim().toLowerCase());
}

/** Returns the split of the last segment of the path `name` that mentions exactly one split. */
export function findSplitInPath(name: string): Split | undefined {
  for (const part of name.split('/').reverse()) {
    const words = part.split(/\P{L}+|(?<=\p{Ll})(?=\p{Lu})/u);
    const splits = new Set(words.flatMap((word) => parseSplitName(word) ?? []));
    if (splits.size === 1) return [...splits][0];
  }
  return undefined;
}
