import {
  type Batch,
  createRandom,
  createRowStage,
  type Dialog,
  dialogTable,
  normalizeValue,
  type Random,
  type RowInput,
  type Source,
  toBatches,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';

import { locateValues, type StateValue } from './dialog-values.js';
import { createNameFinder } from './name-finder.js';
import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import type { PhraseMatch } from './phrase-finder.js';
import { createValueGenerator } from './value-generator.js';
import { getWordKeys, type Word } from './words.js';

export interface SubstituteOptions {
  readonly ontology: Ontology;
  /** The probability of replacing each value that is mentioned in the dialog's text. */
  readonly chance: number;
  readonly seed: number;
  /**
   * Words for synthetic names, most frequent first, for an encoder whose vocabulary exceeds
   * train's.
   */
  readonly lexicon?: readonly string[] | undefined;
  /**
   * Whether lexicon names have about the length of the slot's real values, rather than up to three
   * more words. Default true.
   */
  readonly realLengths?: boolean;
}

interface SampledValue {
  /** The slot key, as returned by `toSlotKey`. */
  readonly slot: string;
  readonly value: string;
}

interface SubstitutionResult {
  readonly dialog: Dialog;
  /** The replacement values that were substituted into `dialog`. */
  readonly sampledValues: readonly SampledValue[];
}

/**
 * Replaces values consistently in a dialog's text, states, acts and spans. Replacements are sampled
 * per epoch, seeded by (seed, epoch, dialog id).
 */
export function substituteValues(
  dialogs: RowInput<Dialog>,
  options: SubstituteOptions,
): Source<Batch<Dialog>> {
  const substitute = createSubstituter(options);
  return createRowStage(
    dialogTable,
    dialogTable,
    (dialog, { epoch = 0 }) => substitute(dialog, epoch).dialog,
  )(toBatches(dialogTable, dialogs));
}

export function createSubstituter({
  ontology,
  chance,
  seed,
  lexicon = [],
  realLengths = true,
}: SubstituteOptions): (dialog: Dialog, epoch: number) => SubstitutionResult {
  const generators = new Map(
    ontology.slots.map((slot) => [
      toSlotKey(slot),
      createValueGenerator(slot, { words: ontology.words, lexicon, realLengths }),
    ]),
  );
  // Identifiers are always replaced, so that the model weights do not memorize them.
  const identifierSlots = new Set(
    ontology.slots.filter(({ sensitive, format }) => sensitive && format).map(toSlotKey),
  );
  const findNames = createNameFinder(ontology);

  function sampleValue(
    original: string,
    slotKeys: readonly string[],
    random: Random,
  ): SampledValue | undefined {
    const slot = random.pick(slotKeys);
    const value = generators.get(slot)?.(original, random);
    return value === undefined ? undefined : { slot, value };
  }

  return (dialog, epoch) => {
    if (chance === 0) return { dialog, sampledValues: [] };
    const random = createRandom(seed, epoch, dialog.id, 'values');
    const { values, utterances } = locateValues(dialog);
    const phrases = values.map(({ normalized }) => getWordKeys(normalized).join(' '));
    // Two values with the same words, such as `7 pm` and `7pm`, are indistinguishable in the text.
    const isDistinct = (index: number): boolean =>
      phrases.indexOf(phrases[index]!) === phrases.lastIndexOf(phrases[index]!);
    const slotKeysByValue = new Map(
      values.map((value, index) => [
        value.normalized,
        isReplaceable(value) && isDistinct(index) ? [...value.entries.keys()] : [],
      ]),
    );
    // Names absent from the states, such as rejected offers, are replaced too: they are equally
    // unseen at test time.
    const findDialogNames = findNames(dialog);
    // A name that is in no train state is always replaced, or the model would learn to ignore it.
    const actOnlyValues = new Set<string>();
    const located = utterances.map(({ words, found }) => {
      const isDisjoint = ({ first, last }: PhraseMatch<unknown>): boolean =>
        found.every((match) => match.last < first || match.first > last);
      const otherNames = findDialogNames(words).filter(isDisjoint);
      for (const { item } of otherNames.filter(
        (match) => !slotKeysByValue.has(match.item.normalized),
      )) {
        slotKeysByValue.set(item.normalized, [item.key]);
        if (!item.known) actOnlyValues.add(item.normalized);
      }
      return { words, found: [...found, ...otherNames].sort((a, b) => a.first - b.first) };
    });
    // A replacement must not already occur in the text: "not north, south" would become
    // contradictory.
    const usedValues = new Set([
      ...slotKeysByValue.keys(),
      ...utterances.flatMap(({ words }) => words.map(({ key }) => key)),
    ]);
    const replacements = new Map<string, string>();
    const sampledValues: SampledValue[] = [];
    for (const [value, slotKeys] of slotKeysByValue) {
      const alwaysChanges =
        actOnlyValues.has(value) || slotKeys.some((k) => identifierSlots.has(k));
      const changes = slotKeys.length > 0 && (alwaysChanges || random.chance(chance));
      const replacement = changes ? sampleValue(value, slotKeys, random) : undefined;
      if (!replacement || usedValues.has(normalizeValue(replacement.value))) continue;
      usedValues.add(normalizeValue(replacement.value));
      replacements.set(value, replacement.value);
      sampledValues.push(replacement);
    }
    if (sampledValues.length === 0) return { dialog, sampledValues };
    const turns = dialog.turns.map((turn, i) => rewriteUtterance(turn, located[i]!, replacements));
    return { dialog: { ...dialog, turns }, sampledValues };
  };
}

function isReplaceable({ normalized, entries, mentioned }: StateValue): boolean {
  // Alternatives are spellings of one value, and cannot be replaced consistently.
  const hasSingleValue = [...entries.values()].every(({ entry }) => entry.values.length === 1);
  return mentioned && hasSingleValue && !isBooleanOrDontcare(normalized);
}

function rewriteUtterance(
  turn: Utterance,
  { words, found }: { words: Word[]; found: PhraseMatch<{ normalized: string }>[] },
  replacements: ReadonlyMap<string, string>,
): Utterance {
  const edits: { from: [number, number]; to: [number, number] }[] = [];
  let [text, copiedUpTo] = ['', 0];
  for (const { first, last, item } of found) {
    const replacement = replacements.get(item.normalized);
    if (replacement === undefined) continue;
    const [start, end] = [words[first]!.start, words[last]!.end];
    text += turn.text.slice(copiedUpTo, start) + replacement;
    edits.push({ from: [start, end], to: [text.length - replacement.length, text.length] });
    copiedUpTo = end;
  }
  text += turn.text.slice(copiedUpTo);

  /**
   * Maps `offset` to the rewritten text. An offset inside a replaced value maps to its start
   * (`side` 0) or end (1).
   */
  const remapOffset = (offset: number, side: 0 | 1): number => {
    const edit = edits.findLast(({ from }) => from[0] < offset);
    if (!edit) return offset;
    return offset < edit.from[1] ? edit.to[side] : offset + edit.to[1] - edit.from[1];
  };
  const replaceValue = (value: string): string => replacements.get(normalizeValue(value)) ?? value;
  return {
    speaker: turn.speaker,
    text,
    state: turn.state?.map((entry) => ({ ...entry, values: entry.values.map(replaceValue) })),
    acts: turn.acts?.map((act) => ({ ...act, value: replaceValue(act.value) })),
    spans: turn.spans?.map((span) => ({
      ...span,
      start: remapOffset(span.start, 0),
      end: remapOffset(span.end, 1),
    })),
  };
}
