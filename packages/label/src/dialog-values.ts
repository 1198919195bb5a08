import { type Dialog, normalizeValue, type SlotValue, toSlotKey } from '@slotflow/core';

import { MentionFinder } from './mention-finder.js';
import type { PhraseMatch } from './phrase-finder.js';
import { endsWithNameCue } from './schema/sensitive-slots.js';
import { splitWords, type Word } from './words.js';

/**
 * The maximum number of words before a value for it to count as a direct reply to the preceding
 * question.
 */
const MAX_WORDS_BEFORE_REPLY = 1;

/** A value that occurs in a dialog's states. */
export interface StateValue {
  readonly normalized: string;
  /** The index of the first utterance whose state contains the value. */
  readonly firstUtteranceIndex: number;
  /** The value's first entry in each slot that contains it, by `toSlotKey`. */
  readonly entries: Map<string, { entry: SlotValue; spelling: string }>;
  /** Whether the value occurs verbatim in the text at or before `firstUtteranceIndex`. */
  copied: boolean;
  /** Like `copied`, but inflected forms also count. */
  mentioned: boolean;
  /** The inflected forms in the text at or before `firstUtteranceIndex`. */
  readonly forms: Set<string>;
  /** Whether a person-name cue directly precedes a mention of the value. */
  followsNameCue: boolean;
  /** Whether the value's first mention is in a system utterance. */
  offered: boolean;
}

export interface DialogValues {
  readonly values: readonly StateValue[];
  /** For each utterance, its words and the longest matches of state values. */
  readonly utterances: readonly { words: Word[]; found: PhraseMatch<StateValue>[] }[];
}

/** Collects the values of a dialog's states, and locates their mentions in its utterances. */
export function locateValues({ turns }: Dialog): DialogValues {
  const stateValues = new Map<string, StateValue>();
  turns.forEach(({ state = [] }, firstUtteranceIndex) => {
    for (const entry of state) {
      for (const spelling of entry.values) {
        const normalized = normalizeValue(spelling);
        if (!stateValues.has(normalized)) {
          stateValues.set(normalized, {
            normalized,
            firstUtteranceIndex,
            entries: new Map(),
            copied: false,
            mentioned: false,
            forms: new Set(),
            followsNameCue: false,
            offered: false,
          });
        }
        const { entries } = stateValues.get(normalized)!;
        if (!entries.has(toSlotKey(entry))) entries.set(toSlotKey(entry), { entry, spelling });
      }
    }
  });
  const finder = new MentionFinder([...stateValues]);
  const utterances = turns.map(({ speaker, text }, index) => {
    const words = splitWords(text);
    const found = finder.findMentions(words);
    for (const { item, exact, first } of found.filter(
      (match) => index <= match.item.firstUtteranceIndex,
    )) {
      item.offered ||= !item.mentioned && speaker === 'system';
      item.mentioned = true;
      item.copied ||= exact;
      if (!exact) item.forms.add(words[first]!.key);
      const preceding = text.slice(0, words[first]!.start);
      item.followsNameCue ||=
        endsWithNameCue(preceding) ||
        (first <= MAX_WORDS_BEFORE_REPLY && endsWithNameCue(turns[index - 1]?.text ?? ''));
    }
    return { words, found };
  });
  return { values: [...stateValues.values()], utterances };
}
