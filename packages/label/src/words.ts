/** A word, number or symbol of a text. Offsets are UTF-16 units, and `end` is exclusive. */
export interface Word {
  /** The word's text, NFC-normalized and lowercased. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

/**
 * A character class of the scripts without spaces between words (or, in Korean, before particles).
 */
const UNSPACED = `[${'Hani Hira Kana Bopo Hang Thai Laoo Khmr Mymr Tibt Lana Java Bali Yiii'
  .split(' ')
  .map((script) => `\\p{Script=${script}}`)
  .join('')}ー]`;

const WORD = new RegExp(
  [
    // Matches one character with its combining marks (and a decomposed syllable's letters), because
    // a value may end at any character.
    `${UNSPACED}[\\p{M}\\u1160-\\u11ff]*`,
    `[\\p{L}--${UNSPACED}][[\\p{L}\\p{M}\\u200c\\u200d]--${UNSPACED}]*`,
    '\\p{N}+(?:[:.]\\p{N}+)*',
    '\\S\\p{M}*',
  ].join('|'),
  'gv',
);
const ENDS_UNSPACED = new RegExp(`${UNSPACED}\\p{M}*$`, 'v');
const ASCII = /^[ -~]*$/;

/**
 * Splits text of any script into words. Every non-whitespace character belongs to exactly one word.
 */
export function splitWords(text: string): Word[] {
  const lower = ASCII.test(text) ? text.toLowerCase() : undefined;
  const words: Word[] = [];
  WORD.lastIndex = 0;
  for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
    const [start, end] = [match.index, WORD.lastIndex];
    words.push({
      key: lower?.slice(start, end) ?? match[0].normalize('NFC').toLowerCase(),
      start,
      end,
    });
  }
  return words;
}

export function getWordKeys(text: string): string[] {
  return splitWords(text).map((word) => word.key);
}

/** Joins `words` with spaces, except after a character of an unspaced script. */
export function joinWords(words: readonly string[]): string {
  return words.reduce((text, word) => text + (ENDS_UNSPACED.test(text) ? '' : ' ') + word);
}
