/**
 * Validates a predicted listed value against the text, so that it never replaces a different value
 * that the user typed.
 */
import { normalizeValue } from '@slotflow/core';
import {
  getStem,
  getWordKeys,
  isBooleanOrDontcare,
  listInflections,
  listNormalizedValues,
  type Ontology,
  type OntologySlot,
} from '@slotflow/label';
import { distance } from 'fastest-levenshtein';

import type { EncodedUtterance } from './dialog-window.js';
import type { Packing } from './packing.js';

/**
 * The minimum value lengths, in characters, at which text within edit distance 1 and 2,
 * respectively, is a lookalike.
 */
const LOOKALIKE_LENGTHS = [4, 7];
/**
 * The minimum number of a slot's inflected forms in train for the slot to also accept a typo of a
 * form.
 */
const MIN_VARIANT_COUNT = 3;

/** A token range in one utterance of a window. `first` and `last` are inclusive. */
export interface TokenSpan {
  readonly utterance: number;
  readonly first: number;
  readonly last: number;
}

/**
 * The result of validating a listed value: accepted, rejected, or the span of text to copy instead.
 */
export type Grounding = 'accepted' | 'rejected' | TokenSpan;

/**
 * Validates the listed `value` against a window's `utterances`, up to and including the round's
 * user utterance.
 */
export type Grounder = (value: string, utterances: readonly EncodedUtterance[]) => Grounding;

function findSpan(
  utterances: readonly EncodedUtterance[],
  from: number,
  length: number,
  predicate: (keys: string[]) => boolean,
): TokenSpan | undefined {
  for (let utterance = utterances.length - 1; utterance >= Math.max(0, from); utterance--) {
    const keys = utterances[utterance]!.tokens.map(({ key }) => key);
    for (let first = keys.length - length; first > 0; first--) {
      if (predicate(keys.slice(first, first + length)))
        return { utterance, first, last: first + length - 1 };
    }
  }
  return undefined;
}

function isWithinEditDistance(text: string, value: string): boolean {
  const maxEdits = LOOKALIKE_LENGTHS.filter((length) => value.length >= length).length;
  const stem = getStem(value);
  return (stem !== undefined && text.startsWith(stem)) || distance(text, value) <= maxEdits;
}

/**
 * Whether the multi-word phrases `keys` and `otherKeys` differ in exactly one word, such as "Dr.
 * Voss" and "Dr. Orne".
 */
function differsInOneWord(keys: readonly string[], otherKeys: readonly string[]): boolean {
  const differences = keys.filter((key, index) => key !== otherKeys[index]);
  return keys.length > 1 && differences.length === 1 && /^\p{L}{3}/u.test(differences[0]!);
}

/**
 * Whether the current user utterance contains a value of the slot's format, and no such value in
 * `utterances` equals `value`.
 */
function contradictsText(
  { format, verbatim }: OntologySlot,
  value: string,
  utterances: readonly EncodedUtterance[],
): boolean {
  // The label of a non-verbatim number slot may be derived, such as 4 from "me and 3 friends".
  if (format === 'number' && !verbatim) return false;
  const [key] = listNormalizedValues(value, format!) ?? [];
  if (key === undefined) return false;
  const keys = utterances.map(({ turn }) => listNormalizedValues(turn.text, format!)!);
  return keys.at(-1)!.length > 0 && !keys.flat().includes(key);
}

function createGrounder(
  ontology: Ontology,
  slot: OntologySlot,
  allowTypos: boolean,
  trainWords: ReadonlySet<string>,
): Grounder {
  const acceptsTypos = allowTypos || (slot.variants?.length ?? 0) >= MIN_VARIANT_COUNT;
  const inflections = Map.groupBy(listInflections(ontology, slot), ([, value]) => value);
  return (value, utterances) => {
    if (isBooleanOrDontcare(value)) return 'accepted';
    const normalized = normalizeValue(value);
    const keys = getWordKeys(normalized);
    const phrase = keys.join(' ');
    const exact = findSpan(utterances, 0, keys.length, (span) => span.join(' ') === phrase);
    if (slot.sensitive) return exact ?? 'rejected';
    const roundStart = utterances.length - 2;
    if (slot.format) return contradictsText(slot, value, utterances) ? 'rejected' : 'accepted';
    if (exact && exact.utterance >= roundStart) return 'accepted';
    const forms = [phrase, ...(inflections.get(normalized) ?? []).map(([form]) => form)];
    const lookalike = findSpan(utterances, roundStart, keys.length, (span) => {
      // A span of only train words is not a lookalike: the network has learned their meaning from
      // the labels.
      if (span.every((key) => trainWords.has(key)) || /\p{N}/u.test(phrase)) return false;
      const text = span.join(' ').replaceAll('’', "'");
      const isSibling = !exact && differsInOneWord(span, keys);
      if (forms.includes(text) || !(isSibling || isWithinEditDistance(text, phrase))) return false;
      return !acceptsTypos || !forms.some((form) => isTypo(text, form));
    });
    return lookalike ?? 'accepted';
  };
}

/**
 * Whether `text` and `form` differ by one internal edit other than a consonant substitution:
 * Iceland is not a typo of Ireland.
 */
function isTypo(text: string, form: string): boolean {
  if (distance(text, form) !== 1 || text[0] !== form[0] || text.at(-1) !== form.at(-1))
    return false;
  const removeVowels = (word: string): string => word.replace(/[aeiouy]/g, '');
  return text.length !== form.length || removeVowels(text) === removeVowels(form);
}

/** Creates one `Grounder` for each slot of `ontology`. */
export function createGrounders(ontology: Ontology, { typos }: Packing): Grounder[] {
  const trainWords = new Set(ontology.words);
  return ontology.slots.map((slot, index) =>
    createGrounder(ontology, slot, typos?.[index] ?? false, trainWords),
  );
}
