/** Generates replacement values for substitution, by the kind of slot. */
import type { Random } from '@slotflow/core';

import { isBooleanOrDontcare, type OntologySlot } from './ontology.js';
import { hasFormat, VALUE_FORMATS } from './schema/formats.js';
import { scrambleCharacters } from './schema/value-format.js';
import {
  createNameGenerator,
  createPhraseGenerator,
  generateSyntheticWord,
} from './synthetic-names.js';
import { getWordKeys, joinWords } from './words.js';

/**
 * By slot kind, the probability that a replacement is synthetic rather than another known value of
 * the slot.
 */
const SYNTHETIC_PROBABILITY = { open: 0.75, formatted: 0.6, verbatim: 0.4 };
/**
 * The probability that a synthetic value shares a prefix with a known value, such as Nigeria and
 * Niger.
 */
const LOOKALIKE_PROBABILITY = 0.2;

export interface GeneratorOptions {
  /** The words of the train text, most frequent first. */
  readonly words: readonly string[];
  readonly lexicon: readonly string[];
  readonly realLengths: boolean;
}

/** Returns a replacement for the normalized value `original`, or undefined if the slot has none. */
export type ValueGenerator = (original: string, random: Random) => string | undefined;

export function createValueGenerator(
  { values: valueCounts, open, sensitive, verbatim, format }: OntologySlot,
  { words, lexicon, realLengths }: GeneratorOptions,
): ValueGenerator {
  const values = valueCounts.map(([value]) => value).filter((value) => !isBooleanOrDontcare(value));
  const pickKnownValue = (random: Random): string | undefined =>
    values.length > 0 ? random.pick(values) : undefined;
  if (format) {
    return (original, random) => {
      if (values.length > 0 && !random.chance(SYNTHETIC_PROBABILITY.formatted))
        return pickKnownValue(random);
      const example = pickKnownValue(random)?.toLowerCase() ?? original;
      return hasFormat(example, format)
        ? VALUE_FORMATS[format].generate(example, random)
        : pickKnownValue(random);
    };
  }
  const isNumeric = values.filter((value) => /\p{N}/u.test(value)).length > values.length / 2;
  if (words.length === 0 || !(open || sensitive || (verbatim && !isNumeric)))
    return (_, random) => pickKnownValue(random);

  // An encoder's vocabulary may contain scripts that this corpus never uses.
  const letters = new Set(words.flatMap((word) => [...word]));
  const usableLexicon = lexicon.filter(([first]) => letters.has(first!));
  const generateName =
    usableLexicon.length > 0
      ? createPhraseGenerator(words, values, usableLexicon, realLengths)
      : createNameGenerator(words, values);
  const generateWords = (count: number, random: Random): string =>
    joinWords(Array.from({ length: count }, () => generateSyntheticWord(words, random)));

  if (sensitive) {
    return (original, random) =>
      /\p{N}/u.test(original)
        ? scrambleCharacters(original, random)
        : generateWords(getWordKeys(original).length + random.pick([0, 0, 0, 1]), random);
  }
  const probability = open ? SYNTHETIC_PROBABILITY.open : SYNTHETIC_PROBABILITY.verbatim;
  return (original, random) => {
    if (values.length === 0 || !random.chance(probability)) return pickKnownValue(random);
    if (random.chance(LOOKALIKE_PROBABILITY / (open ? 2 : 1))) {
      const known = [...random.pick(values)];
      const stem = known.slice(0, Math.max(3, known.length - random.nextInt(3))).join('');
      return stem + [...random.pick(words)].slice(-2 - random.nextInt(3)).join('');
    }
    if (open) return generateName(random);
    return generateWords(getWordKeys(original).length + random.pick([0, 0, 0, 0, 1]), random);
  };
}
