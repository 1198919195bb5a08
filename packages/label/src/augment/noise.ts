/** Typos, abbreviations, fillers, and case and punctuation noise. No value in the text is altered. */
import type { Random } from '@slotflow/core';

import { PhraseFinder } from '../phrase-finder.js';
import { splitWords } from '../words.js';
import type { LanguagePack } from './language-pack.js';

const PROBABILITY = { typo: 0.08, abbreviation: 0.4, punctuation: 0.5, emoji: 0.2, case: 0.2 };
const MIN_TYPO_LENGTH = 4;
const ENDINGS = ['', '', '', '.', '!', '!!', '?', '...', ' :)', ' :-)', '!!!', '..'];
const EMOJI = [...'🙂😊👍🙏😅🎉😀🤔👌😉✨🙌😬👋🔥', '❤️', '👍🏽', '🤷‍♀️', '👨‍👩‍👦'];

/** Transposes, deletes or duplicates a random internal letter of `word`. */
export function addTypo(word: string, random: Random): string {
  const letters = [...word];
  const index = 1 + random.nextInt(letters.length - 2);
  const [letter, next] = [letters[index]!, letters[index + 1]!];
  const replacement = random.pick([[next, letter], [next], [letter, letter, next]]);
  return letters.toSpliced(index, 2, ...replacement).join('');
}

/** Generates a language-independent reply that contains no words. */
export function generateNonLexicalReply(random: Random): string {
  return random.pick([random.pick(EMOJI), random.pick(EMOJI), '?', '??', '...', '!', ':)']);
}

/** Returns `text` with noise applied outside the occurrences of `values`. */
export function addNoise(
  text: string,
  values: readonly string[],
  pack: LanguagePack | undefined,
  random: Random,
): string {
  const words = splitWords(text);
  const valueSpans = new PhraseFinder(values.map((value) => [value, true])).findAll(words);
  let [noisy, offset, valueEnd] = ['', 0, 0];
  words.forEach(({ key, start, end }, index) => {
    let word = text.slice(start, end);
    const isValue = valueSpans.some(({ first, last }) => first <= index && index <= last);
    const abbreviations = pack && Object.hasOwn(pack.abbreviations, key) && pack.abbreviations[key];
    if (!isValue && abbreviations && random.chance(PROBABILITY.abbreviation))
      word = random.pick(abbreviations);
    else if (!isValue && /^\p{L}+$/u.test(key) && [...key].length >= MIN_TYPO_LENGTH)
      word = random.chance(PROBABILITY.typo) ? addTypo(word, random) : word;
    else if (!isValue && key === "'" && random.chance(0.4)) word = random.pick(['’', '']);
    else if (!isValue && key === ',' && text[end] === ' ' && random.chance(0.3)) word = '';
    noisy += text.slice(offset, start) + word;
    offset = end;
    if (isValue) valueEnd = noisy.length;
  });
  if (random.chance(PROBABILITY.punctuation)) {
    const ending = noisy.slice(valueEnd).replace(/\s*[.!?。]{1,3}$/u, '');
    noisy = noisy.slice(0, valueEnd) + ending + random.pick(ENDINGS);
  }
  if (random.chance(PROBABILITY.emoji)) {
    const emoji = random.pick(EMOJI);
    noisy = random.chance(0.8) ? noisy + random.pick(['', ' ', ' ']) + emoji : `${emoji} ${noisy}`;
  }
  // In some languages case conversion is not reversible, and the label would no longer match.
  const isAscii = /^[ -~]*$/.test(text);
  if (isAscii && random.chance(PROBABILITY.case))
    return random.chance(0.25) ? noisy.toUpperCase() : noisy.toLowerCase();
  return noisy;
}
