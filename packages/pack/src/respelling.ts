/** Maps a spelling variant such as "king's lynn" or "stevenaeg" to its train value. */
import { normalizeValue } from '@slotflow/core';
import { isBooleanOrDontcare, type OntologySlot } from '@slotflow/label';

/**
 * Length thresholds, in characters, for typo correction. Values shorter than `min` are too similar
 * to allow a typo, and values longer than `max` are too slow to index.
 */
const TYPO_LENGTH = { min: 5, minForAnyLetter: 8, max: 64 };

/**
 * Returns `text` without spaces and word-internal punctuation, or the empty string if `text`
 * contains a number, which is never respelled.
 */
function stripPunctuation(text: string): string {
  return /\p{N}/u.test(text) ? '' : normalizeValue(text).replace(/[\s'’.-]/g, '');
}

/**
 * Returns the typos of `letters` that rarely form another real word: an adjacent transposition, a
 * doubled letter, an undoubled letter, or a deletion in a long value. The first and last letters
 * are fixed, and substitutions are excluded, because they would map Iceland to Ireland.
 */
function listTypos(letters: string): string[] {
  if (letters.length < TYPO_LENGTH.min || letters.length > TYPO_LENGTH.max) return [];
  const typos: string[] = [];
  for (let index = 1; index < letters.length - 1; index++) {
    const [head, letter, tail] = [
      letters.slice(0, index),
      letters[index]!,
      letters.slice(index + 1),
    ];
    typos.push(head + letter + letter + tail);
    if (tail.length > 1) typos.push(head + tail[0] + letter + tail.slice(1));
    if (letter === tail[0] || letters.length >= TYPO_LENGTH.minForAnyLetter)
      typos.push(head + tail);
  }
  return typos;
}

/** Returns the slot's most frequent value of which `text` is a spelling variant, or undefined. */
export type Respeller = (text: string) => string | undefined;

/** Without `allowTypos`, a text and its value differ only in case, spaces and punctuation. */
export function createRespeller({ values }: OntologySlot, allowTypos: boolean): Respeller {
  const bySpelling = new Map<string, string>();
  const namedValues = values.map(([value]) => value).filter((value) => !isBooleanOrDontcare(value));
  for (const value of namedValues) {
    const letters = stripPunctuation(value);
    for (const spelling of [letters, ...(allowTypos ? listTypos(letters) : [])])
      bySpelling.getOrInsert(spelling, value);
  }
  bySpelling.delete('');
  return (text) => bySpelling.get(stripPunctuation(text));
}

/**
 * Yields the inclusive spans of `words` that start with the first letter of `value` and whose
 * letter count is within 1 of that of `value`.
 */
export function* findSimilarSpans(
  words: readonly { readonly key: string }[],
  value: string,
): Generator<[first: number, last: number]> {
  const expected = stripPunctuation(value);
  if (!expected) return;
  for (let first = 0; first < words.length; first++) {
    if (words[first]!.key[0] !== expected[0]) continue;
    for (let [last, letterCount] = [first, 0]; last < words.length; last++) {
      const { length } = stripPunctuation(words[last]!.key);
      if ((letterCount += length) > expected.length + 1) break;
      if (length > 0 && letterCount >= expected.length - 1) yield [first, last];
    }
  }
}
