import { type Dialog, normalizeValue, toSlotKey } from '@slotflow/core';

import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import { PhraseFinder, type PhraseMatch, removeOverlappingMatches } from './phrase-finder.js';
import type { Word } from './words.js';

interface Name {
  readonly normalized: string;
  /** The `toSlotKey` result for the name's slot. */
  readonly key: string;
  /** Whether the name occurs in a train state. */
  readonly known: boolean;
}

/**
 * Creates a finder of open-slot values in a dialog's text: those of the ontology and of the
 * dialog's acts.
 */
export function createNameFinder({
  slots,
}: Ontology): (dialog: Dialog) => (words: readonly Word[]) => PhraseMatch<Name>[] {
  const open = slots.filter((slot) => slot.open);
  const keys = new Set(open.map(toSlotKey));
  const toPhrases = (value: string, key: string, known: boolean): [string, Name][] =>
    isBooleanOrDontcare(value) ? [] : [[value, { normalized: normalizeValue(value), key, known }]];
  const known = new PhraseFinder(
    open.flatMap((slot) =>
      slot.values.flatMap(([value]) => toPhrases(value, toSlotKey(slot), true)),
    ),
  );
  return ({ turns }) => {
    const acts = turns.flatMap(({ acts = [] }) => acts).filter((act) => keys.has(toSlotKey(act)));
    const actValueFinder = new PhraseFinder(
      acts.flatMap((act) => toPhrases(act.value, toSlotKey(act), false)),
    );
    return (words) =>
      removeOverlappingMatches(
        [...known.findAll(words), ...actValueFinder.findAll(words)].sort(
          (a, b) => a.first - b.first,
        ),
      );
  };
}
