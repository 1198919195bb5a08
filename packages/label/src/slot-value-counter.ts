import type { SlotName } from '@slotflow/core';

import { Counter } from './counter.js';
import type { StateValue } from './dialog-values.js';
import { isBooleanOrDontcare } from './ontology.js';
import { type FormatName, inferFormat } from './schema/formats.js';
import { isSensitiveSlot } from './schema/sensitive-slots.js';
import { getWordKeys } from './words.js';

const MIN_OPEN_COPIED_FRACTION = 0.7;
const MIN_VERBATIM_COPIED_FRACTION = 0.9;
/**
 * The minimum fraction of the dialogs that contain a word that must be labelled with a value, for
 * the word to be a variant of that value.
 */
const MIN_VARIANT_FRACTION = 1 / 3;

/** Counts one slot's values in train, once for each dialog, and infers the slot's properties. */
export class SlotValueCounter implements SlotName {
  readonly domain: string;
  readonly slot: string;
  /** The dialog count of each normalized value. */
  private readonly dialogCounts = new Counter();
  private readonly spellingCounts = new Map<string, Counter>();
  /** For each inflected form, the number of dialogs in which it is a mention of each value. */
  private readonly formCounts = new Map<string, Counter>();
  /**
   * The number of uses of values other than yes, no and dontcare, followed by the counts of those
   * uses that are copied, follow a name cue, or are offered.
   */
  private useCount = 0;
  private copiedCount = 0;
  private nameCueCount = 0;
  private offeredCount = 0;

  constructor({ domain, slot }: SlotName) {
    this.domain = domain;
    this.slot = slot;
  }

  add({ normalized, copied, forms, followsNameCue, offered }: StateValue, spelling: string): void {
    this.dialogCounts.add(normalized);
    this.spellingCounts.getOrInsertComputed(normalized, () => new Counter()).add(spelling);
    if (isBooleanOrDontcare(normalized)) return;
    this.useCount++;
    if (copied) this.copiedCount++;
    if (followsNameCue) this.nameCueCount++;
    if (offered) this.offeredCount++;
    for (const form of forms)
      this.formCounts.getOrInsertComputed(form, () => new Counter()).add(normalized);
  }

  getNormalizedValues(): Set<string> {
    return new Set(this.spellingCounts.keys());
  }

  /** Returns each value's most frequent spelling and dialog count, by descending count. */
  rankValues(): [spelling: string, dialogCount: number][] {
    return this.dialogCounts
      .getRankedEntries()
      .map(([value, count]) => [this.spellingCounts.get(value)!.getRankedEntries()[0]![0], count]);
  }

  /**
   * Returns the attested inflected forms with their values. `countDialogs` returns the number of
   * train dialogs whose text contains `form`.
   */
  listVariants(countDialogs: (form: string) => number): [form: string, value: string][] {
    return [...this.formCounts.keys()].sort().flatMap((form): [string, string][] => {
      const [value, count] = this.formCounts.get(form)!.getRankedEntries()[0]!;
      const isVariant =
        !this.spellingCounts.has(form) && count >= MIN_VARIANT_FRACTION * countDialogs(form);
      return isVariant ? [[form, value]] : [];
    });
  }

  inferFormat(): FormatName | undefined {
    return inferFormat(this.listNamedValues());
  }

  isSensitive(): boolean {
    return isSensitiveSlot({
      ...this,
      values: this.listNamedValues(),
      copiedFraction: this.copiedCount / this.useCount,
      offeredFraction: this.offeredCount / this.useCount,
      cueFraction: this.nameCueCount / this.useCount,
    });
  }

  isVerbatim(): boolean {
    return this.useCount > 0 && this.copiedCount >= MIN_VERBATIM_COPIED_FRACTION * this.useCount;
  }

  /**
   * Whether the slot is open-vocabulary: its values are mostly copied from the text and
   * non-numeric, and are numerous or mostly multi-word.
   */
  isOpen(): boolean {
    const values = this.listNamedValues();
    const getFraction = (predicate: (value: string) => boolean): number =>
      values.filter(predicate).length / values.length;
    if (this.copiedCount < MIN_OPEN_COPIED_FRACTION * this.useCount) return false;
    if (getFraction((value) => /\p{N}/u.test(value)) > 0.5) return false;
    // In a small value set, a singleton is more often a labelling error than another name.
    const repeatedCount = values.filter((value) => this.dialogCounts.getCount(value) > 1).length;
    if (values.length >= 20 || repeatedCount >= 10) return true;
    return values.length >= 4 && getFraction((value) => getWordKeys(value).length > 1) >= 0.5;
  }

  /** The normalized values other than yes, no and dontcare. */
  private listNamedValues(): string[] {
    return [...this.spellingCounts.keys()].filter((value) => !isBooleanOrDontcare(value));
  }
}
