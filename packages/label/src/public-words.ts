/**
 * Excludes the words of customers' identifiers and names from the word lists that a model stores.
 */
import { type Dialog, toSlotKey } from '@slotflow/core';

import { Counter } from './counter.js';
import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import { findIdentifiers } from './schema/formats.js';
import { getWordKeys } from './words.js';

/**
 * A word is public if its dialog count exceeds `PUBLIC_RATIO` times its private-value dialog count.
 */
const PUBLIC_RATIO = 4;
/**
 * Matches punctuation, single letters and numbers of up to 2 digits, which cannot identify a
 * person.
 */
const SHORT_WORD = /^(?:[^\p{L}\p{N}]+|\p{Script=Latin}|\p{N}{1,2})$/u;

/**
 * Counts, per word, the dialogs that contain it and the dialogs that contain it in a private value.
 */
export class PublicWordCounter {
  private readonly dialogCounts = new Counter();
  private readonly privateCounts = new Counter();
  private readonly sensitiveSlots: ReadonlySet<string>;

  /** Values of the sensitive slots in `slots` are private, as is any identifier in the text. */
  constructor(slots: Ontology['slots'] = []) {
    this.sensitiveSlots = new Set(slots.filter(({ sensitive }) => sensitive).map(toSlotKey));
  }

  /** `words` are the keys of all the words of `dialog`. */
  addDialog({ turns }: Dialog, words: Iterable<string>): void {
    for (const word of new Set(words)) this.dialogCounts.add(word);
    const values = new Set<string>();
    for (const { text, state = [] } of turns) {
      for (const { start, end } of findIdentifiers(text)) values.add(text.slice(start, end));
      if (this.sensitiveSlots.size === 0) continue;
      for (const entry of state.filter((entry) => this.sensitiveSlots.has(toSlotKey(entry))))
        for (const value of entry.values) if (!isBooleanOrDontcare(value)) values.add(value);
    }
    if (values.size > 0) this.addPrivateValue([...values].join(' '), 1);
  }

  addPrivateValue(value: string, dialogCount: number): void {
    for (const word of new Set(getWordKeys(value)))
      if (!SHORT_WORD.test(word)) this.privateCounts.add(word, dialogCount);
  }

  isPublic(word: string): boolean {
    const privateCount = this.privateCounts.getCount(word);
    return privateCount === 0 || this.dialogCounts.getCount(word) > PUBLIC_RATIO * privateCount;
  }

  countDialogs(word: string): number {
    return this.dialogCounts.getCount(word);
  }

  /** The public words with their dialog counts, most frequent first. */
  rankPublicWords(): [word: string, dialogCount: number][] {
    return this.dialogCounts.getRankedEntries().filter(([word]) => this.isPublic(word));
  }
}
