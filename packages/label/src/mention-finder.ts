import { getStem } from './inflections.js';
import { PhraseFinder, type PhraseMatch } from './phrase-finder.js';
import type { Word } from './words.js';

export interface FoundMention<T> extends PhraseMatch<T> {
  /** Whether the value matched verbatim; false for an inflected form. */
  readonly exact: boolean;
}

/**
 * Finds normalized values by longest match on word boundaries. A one-word value also matches any
 * word that starts with its stem, which covers most inflections. Stems also match unrelated words,
 * so use this class only for labelled values, never for prediction.
 */
export class MentionFinder<T> {
  private readonly phrases: PhraseFinder<T>;
  private readonly stems = new Map<string, T>();
  private readonly maxStemLength: number = 0;

  /** If two values have the same words or stem, the first takes precedence. */
  constructor(values: readonly (readonly [value: string, item: T])[]) {
    this.phrases = new PhraseFinder(values);
    for (const [value, item] of values) {
      const stem = getStem(value);
      if (stem === undefined) continue;
      if (!this.stems.has(stem)) this.stems.set(stem, item);
      this.maxStemLength = Math.max(this.maxStemLength, stem.length);
    }
  }

  /** Returns non-overlapping mentions in text order. */
  findMentions(words: readonly Word[]): FoundMention<T>[] {
    const exact = new Map(this.phrases.findLongest(words).map((match) => [match.first, match]));
    const mentions: FoundMention<T>[] = [];
    for (let first = 0; first < words.length; first++) {
      const { item, last } = exact.get(first) ?? {
        item: this.findByStem(words[first]!.key),
        last: first,
      };
      if (item !== undefined) mentions.push({ first, last, item, exact: exact.has(first) });
      first = last;
    }
    return mentions;
  }

  private findByStem(word: string): T | undefined {
    for (let length = Math.min(word.length, this.maxStemLength); length > 0; length--) {
      const item = this.stems.get(word.slice(0, length));
      if (item !== undefined) return item;
    }
    return undefined;
  }
}
