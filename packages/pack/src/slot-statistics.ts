/** Statistics on train label values that do not occur in their round's text. */
import {
  getChangedSlots,
  hasCommonValue,
  normalizeValue,
  type SlotValue,
  type State,
  toSlotKey,
} from '@slotflow/core';
import {
  Counter,
  isBooleanOrDontcare,
  type LabelledDialog,
  type Ontology,
  splitWords,
} from '@slotflow/label';

import { createRespeller, findSimilarSpans, type Respeller } from './respelling.js';

/**
 * A slot is a source for another slot if its value is copied at least `minCount` times, and in at
 * least the fraction `minFraction` of the other slot's changes.
 */
const SOURCE_THRESHOLDS = { minCount: 3, minFraction: 0.01 };

/**
 * The minimum number of distinct typos that a value type's labels must correct to enable typo
 * correction for that type.
 */
const MIN_TYPO_COUNT = 5;

type SpellingKind = 'punctuation' | 'typos';

export class SlotStatistics {
  private readonly indices: Map<string, number>;
  private readonly respellers: Record<SpellingKind, Respeller>[];
  private readonly changes = new Counter();
  /**
   * For each slot, the number of times that it copied the value of each other slot, by slot key.
   */
  private readonly sourceCounts: Counter[];
  /**
   * For each spelling kind and value type, the distinct spellings in the text that a label
   * corrects.
   */
  private readonly corrected = {
    punctuation: new Map<string, Set<string>>(),
    typos: new Map<string, Set<string>>(),
  };

  constructor(private readonly ontology: Ontology) {
    this.indices = new Map(ontology.slots.map((slot, index) => [toSlotKey(slot), index]));
    this.respellers = ontology.slots.map((slot) => ({
      punctuation: createRespeller(slot, false),
      typos: createRespeller(slot, true),
    }));
    this.sourceCounts = ontology.slots.map(() => new Counter());
  }

  add({ turns }: LabelledDialog): void {
    let [previous, roundText]: [State | undefined, string] = [[], ''];
    for (const { speaker, text, state } of turns) {
      roundText += ` ${text}`;
      if (speaker !== 'user') continue;
      if (previous && state) {
        const round = normalizeValue(roundText);
        for (const entry of getChangedSlots(previous, state))
          this.addChange(entry, previous, round);
      }
      [previous, roundText] = [state, ''];
    }
  }

  private addChange(entry: SlotValue, previous: State, round: string): void {
    const slot = this.indices.get(toSlotKey(entry));
    const values = entry.values.map(normalizeValue);
    if (slot === undefined || values.some(isBooleanOrDontcare)) return;
    this.changes.add(toSlotKey(entry));
    if (values.some((value) => round.includes(value))) return;
    for (const other of previous)
      if (hasCommonValue(other.values, values)) this.sourceCounts[slot]!.add(toSlotKey(other));
    const words = splitWords(round);
    for (const [first, last] of findSimilarSpans(words, values[0]!)) {
      const text = round.slice(words[first]!.start, words[last]!.end);
      const kind = (['punctuation', 'typos'] as const).find((name) =>
        values.includes(normalizeValue(this.respellers[slot]![name](text) ?? '')),
      );
      const { type } = this.ontology.slots[slot]!;
      if (kind) this.corrected[kind].getOrInsertComputed(type, () => new Set()).add(text);
    }
  }

  /**
   * Returns, for each slot, the indices of the slots that it may copy a value from, as in "the same
   * day".
   */
  inferSources(): number[][] {
    return this.ontology.slots.map((slot, index) => {
      const minSourceCount = Math.max(
        SOURCE_THRESHOLDS.minCount,
        SOURCE_THRESHOLDS.minFraction * this.changes.getCount(toSlotKey(slot)),
      );
      const frequentSources = this.sourceCounts[index]!.getRankedEntries().filter(
        ([, minCount]) => minCount >= minSourceCount,
      );
      return frequentSources.flatMap(([key]) => this.indices.get(key) ?? []);
    });
  }

  /**
   * Infers, for each slot, whether a punctuation variant (`respelt`) or a typo (`typos`) maps to
   * the known value. The labels of the slot's type must correct more such spellings than they
   * retain as distinct values.
   */
  inferRespelling(): { respelt: boolean[]; typos: boolean[] } {
    const { slots } = this.ontology;
    const inferCorrection = (kind: SpellingKind, minCount: number): boolean[] => {
      const distinctCounts = new Counter();
      slots.forEach(({ type, values }, slot) => {
        for (const [value] of values)
          if ((this.respellers[slot]![kind](value) ?? value) !== value) distinctCounts.add(type);
      });
      return slots.map(({ type, sensitive }) => {
        const count = this.corrected[kind].get(type)?.size ?? 0;
        return !sensitive && count >= minCount && count > distinctCounts.getCount(type);
      });
    };
    return {
      respelt: inferCorrection('punctuation', 1),
      typos: inferCorrection('typos', MIN_TYPO_COUNT),
    };
  }
}
