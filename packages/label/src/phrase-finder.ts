import { keepLongestSpans } from './tagger.js';
import { getWordKeys, type Word } from './words.js';

export interface PhraseMatch<T> {
  /** The indices of the match's first and last words, both inclusive. */
  readonly first: number;
  readonly last: number;
  readonly item: T;
}

interface TrieNode<T> {
  item?: T;
  next?: Map<string, TrieNode<T>>;
}

/** Normalizes the curly apostrophe, which phones and word processors insert, to ASCII. */
function foldApostrophe(key: string): string {
  return key === '’' ? "'" : key;
}

/** Finds known phrases in text by case-insensitive, whole-word matching. */
export class PhraseFinder<T> {
  private readonly root: TrieNode<T> = {};

  /** If two phrases have the same words, the first phrase's item is used. */
  constructor(phrases: Iterable<readonly [phrase: string, item: T]>) {
    for (const [phrase, item] of phrases) {
      let node = this.root;
      for (const key of getWordKeys(phrase).map(foldApostrophe)) {
        const next = (node.next ??= new Map());
        if (!next.has(key)) next.set(key, {});
        node = next.get(key)!;
      }
      node.item ??= item;
    }
  }

  /**
   * Returns all matches, including nested and overlapping matches, sorted by `first` and then by
   * length.
   */
  findAll(words: readonly Word[]): PhraseMatch<T>[] {
    const found: PhraseMatch<T>[] = [];
    for (let first = 0; first < words.length; first++) {
      let node: TrieNode<T> | undefined = this.root;
      for (let last = first; node && last < words.length; last++) {
        node = node.next?.get(foldApostrophe(words[last]!.key));
        if (node?.item !== undefined) found.push({ first, last, item: node.item });
      }
    }
    return found;
  }

  /** Returns the longest non-overlapping matches, in text order. */
  findLongest(words: readonly Word[]): PhraseMatch<T>[] {
    return removeOverlappingMatches(this.findAll(words));
  }
}

/**
 * Drops each match that overlaps a longer match or an earlier match of equal length. `matches` must
 * be sorted by `first`.
 */
export function removeOverlappingMatches<T>(matches: PhraseMatch<T>[]): PhraseMatch<T>[] {
  if (matches.every(({ first }, i) => i === 0 || first > matches[i - 1]!.last)) return matches;
  const spans = matches.map((found) => ({ start: found.first, end: found.last + 1, found }));
  return keepLongestSpans(spans).map(({ found }) => found);
}
