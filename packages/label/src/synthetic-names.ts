import type { Random } from '@slotflow/core';

import { Counter } from './counter.js';
import { getWordKeys, joinWords } from './words.js';

/** The distribution of name lengths in words, sampled uniformly. */
const NAME_LENGTHS = [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5];
const FREQUENT_WORD_COUNT = 40;
/**
 * Word count offsets from the real name used as a pattern: `narrow` with `realLengths`, else
 * `wide`.
 */
const EXTRA_WORDS = { narrow: [-1, 0, 0, 0, 0, 1, 1, 2], wide: [-2, -1, -1, 0, 0, 1, 1, 2, 3] };
const SYMBOLS = ['.', "'", '-', '&', ':', '!', '2', '7'];

/**
 * Generates an unknown word: a prefix of one of `words` plus a suffix of another, or random
 * letters.
 */
export function generateSyntheticWord(words: readonly string[], random: Random): string {
  const [head, tail] = [[...random.pick(words)], [...random.pick(words)]];
  const blend = [...head.slice(0, 2 + random.nextInt(4)), ...tail.slice(-2 - random.nextInt(3))];
  const letters = random.chance(0.5)
    ? blend
    : blend.map(() => random.pick([...random.pick(words)]));
  return (random.chance(0.05) ? random.pick(SYMBOLS) : '') + letters.join('');
}

/** Returns the words that occur more than once in `names`, such as "the" or "hotel". */
function findRecurringWords(names: readonly (readonly string[])[]): Set<string> {
  const wordCounts = new Counter();
  for (const word of names.flat()) wordCounts.add(word);
  return new Set(
    wordCounts.getRankedEntries().flatMap(([word, count]) => (count > 1 ? [word] : [])),
  );
}

/**
 * Creates a generator of synthetic names of one to five words, whose boundaries only context
 * identifies. `words` is the train vocabulary, most frequent first; `knownValues` is a slot's real
 * values.
 */
export function createNameGenerator(
  words: readonly string[],
  knownValues: readonly string[],
): (random: Random) => string {
  const names = knownValues.map(getWordKeys).filter(({ length }) => length > 1);
  const recurring = findRecurringWords(names);
  // Each word appears once per occurrence, so sampling is weighted by frequency.
  const [firstWords, lastWords, allWords] = [
    names.map((name) => name[0]!),
    names.map((name) => name.at(-1)!),
    names.flat(),
  ].map((positionWords) => positionWords.filter((word) => recurring.has(word))) as [
    string[],
    string[],
    string[],
  ];

  return (random) => {
    const length = random.pick(NAME_LENGTHS);
    const name = Array.from({ length }, (_, index) => {
      if (length === 1) return generateSyntheticWord(words, random);
      const candidateWords = index === 0 ? firstWords : index === length - 1 ? lastWords : allWords;
      if (random.chance(Math.min(0.35, (1.5 * candidateWords.length) / Math.max(1, names.length))))
        return random.pick(candidateWords);
      if (candidateWords === allWords && random.chance(0.45)) {
        return words[Math.floor(random.next() ** 2 * Math.min(words.length, FREQUENT_WORD_COUNT))]!;
      }
      if (words.length > 2 * FREQUENT_WORD_COUNT && random.chance(0.15)) {
        return words[FREQUENT_WORD_COUNT + random.nextInt(words.length - FREQUENT_WORD_COUNT)]!;
      }
      return generateSyntheticWord(words, random);
    });
    return joinWords(name);
  };
}

/**
 * Like `createNameGenerator`, for a pretrained encoder, which could identify synthetic words by
 * their subwords. `lexicon` is the encoder's vocabulary, most frequent first.
 */
export function createPhraseGenerator(
  words: readonly string[],
  knownValues: readonly string[],
  lexicon: readonly string[],
  realLengths: boolean,
): (random: Random) => string {
  const names = knownValues.map(getWordKeys);
  const recurring = findRecurringWords(names);
  return (random) => {
    const sampleBySkewedRank = (list: readonly string[], maxRank: number, skew: number): string =>
      list[Math.floor(random.next() ** skew * Math.min(list.length, maxRank))]!;
    const generateWord = (): string =>
      random.chance(0.8)
        ? sampleBySkewedRank(lexicon, Infinity, 3)
        : generateSyntheticWord(words, random);
    // Context may not determine a name's type, so words such as "hotel" keep their real frequency.
    const pattern = names.length > 0 ? random.pick(names) : [''];
    if (pattern.some((word) => recurring.has(word)))
      return joinWords(pattern.map((word) => (recurring.has(word) ? word : generateWord())));
    const extraWords = random.pick(EXTRA_WORDS[realLengths ? 'narrow' : 'wide']);
    const length = Math.max(1, pattern.length + extraWords);
    // Words such as "of" and "at" usually follow a name, so training needs many names that contain
    // them.
    return joinWords(
      Array.from({ length }, (_, index) =>
        index > 0 && index < length - 1 && random.chance(0.65)
          ? sampleBySkewedRank(random.chance(0.7) ? lexicon : words, FREQUENT_WORD_COUNT, 2)
          : generateWord(),
      ),
    );
  };
}
