/**
 * Weak labels derived from gold states: W2NER's training targets, and a substitute for its output.
 */
import { type Dialog, normalizeValue, toSlotKey } from '@slotflow/core';

import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import { createOntologyMatcher } from './ontology-tagger.js';
import { PhraseFinder } from './phrase-finder.js';
import { createSubstituter, type SubstituteOptions } from './substitute.js';
import { keepLongestSpans, type Mention } from './tagger.js';
import { splitWords } from './words.js';

export interface WeakLabels {
  /** The dialog after value substitution. */
  readonly dialog: Dialog;
  /** The mentions of each utterance. */
  readonly mentions: readonly (readonly Mention[])[];
}

/**
 * Creates a function that substitutes a dialog's values, then tags ontology values, synthetic names
 * and the dialog's state values. The function reads gold labels.
 */
export function createWeakLabeller(
  options: SubstituteOptions,
): (dialog: Dialog, epoch?: number) => WeakLabels {
  const substitute = createSubstituter(options);
  const matchOntology = createOntologyMatcher(options.ontology);
  const getUnlistedPhrases = createUnlistedPhraseLookup(options.ontology);
  return (original, epoch = 0) => {
    const { dialog, sampledValues: drawn } = substitute(original, epoch);
    const stateValues = dialog.turns
      .flatMap(({ state = [] }) => state)
      .flatMap((entry) => entry.values.map((value) => ({ slot: toSlotKey(entry), value })));
    const finder = new PhraseFinder([...drawn, ...stateValues].flatMap(getUnlistedPhrases));
    const mentions = dialog.turns.map(({ text }) => {
      const words = splitWords(text);
      const unlistedMentions = finder.findLongest(words).map(({ first, last, item }) => ({
        start: words[first]!.start,
        end: words[last]!.end,
        ...item,
      }));
      return keepLongestSpans([...unlistedMentions, ...matchOntology(text, words)]);
    });
    return { dialog, mentions };
  };
}

type Phrase = readonly [string, Pick<Mention, 'type' | 'value'>];

/**
 * Creates a function that converts a slot value to a search phrase, unless the ontology contains
 * the value or lacks the slot.
 */
function createUnlistedPhraseLookup({
  slots,
}: Ontology): (slotValue: { slot: string; value: string }) => Phrase[] {
  const types = new Map(slots.map((slot) => [toSlotKey(slot), slot.type]));
  const ontologyValues = new Set(
    slots.flatMap(({ values }) => values.map(([v]) => normalizeValue(v))),
  );
  return (slotValue) => {
    const [type, value] = [types.get(slotValue.slot), normalizeValue(slotValue.value)];
    return type === undefined || ontologyValues.has(value) || isBooleanOrDontcare(value)
      ? []
      : [[value, { type, value }]];
  };
}
