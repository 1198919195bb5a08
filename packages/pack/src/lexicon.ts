/**
 * Extracts the complete words of a pretrained vocabulary, most frequent first, for synthetic names.
 */
import type { Subwords } from './subwords.js';
import type { BytePairs } from './tree/byte-pairs.js';

const isWord = (subword: string): boolean => /^(?![a-z]$)\p{L}+$/iu.test(subword);

/** Returns the `subwords` that start with the word-start `prefix`, without the prefix. */
function selectWordStarts(subwords: readonly string[], prefix: string): string[] {
  return subwords.flatMap((subword) =>
    subword.startsWith(prefix) ? [subword.slice(prefix.length)] : [],
  );
}

export function createSubwordLexicon({ model }: Subwords): string[] {
  if (model.type === 'Unigram') {
    const subwords = (model.vocab as [string, number][]).toSorted((a, b) => b[1] - a[1]);
    return selectWordStarts(
      subwords.map(([subword]) => subword),
      '▁',
    ).filter(isWord);
  }
  return Object.entries(model.vocab as Record<string, number>)
    .sort((a, b) => a[1] - b[1])
    .map(([subword]) => subword)
    .filter(isWord);
}

/**
 * Returns lowercase words, as EDC lowercases its input. Non-ASCII characters in a subword encode
 * bytes.
 */
export function createBytePairLexicon({ pieces: subwords }: BytePairs): string[] {
  const words = selectWordStarts(subwords, 'Ġ').map((subword) => subword.toLowerCase());
  return [...new Set(words)].filter((word) => /^[a-z]{2,}$/.test(word));
}
