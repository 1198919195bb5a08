import { normalizeValue } from '../state.js';
import { respellTimes } from './clock.js';
import { NUMBER_WORDS } from './number-words.js';

/** MultiWOZ's files write alternatives as `a|b`, `a>b` or `a<b`. */
export const MULTIWOZ_SEPARATOR = /[|<>]/;

const DIALOG_ID = /^((?:p?mul|s?sng|woz)\d+)(?:\.json)?$/i;

/**
 * Returns the canonical id, such as `sng0073` for `SNG0073.json`, or undefined for a non-MultiWOZ
 * id.
 */
export function parseMultiwozId(id: string): string | undefined {
  return DIALOG_ID.exec(id)?.[1]!.toLowerCase();
}

const STARS = new RegExp(`(${NUMBER_WORDS.slice(0, 6).join('|')})-star`, 'g');

/** A match consumes the following space, so `two two` becomes `2 two`, as in EDC. */
const NUMBERS = NUMBER_WORDS.slice(0, 11).map((word) => new RegExp(`(^| )${word}($| )`, 'g'));

/** EDC's normalisation of MultiWOZ text and values, which its tracker and its protocol share. */
export function respellMultiwoz(value: string): string {
  const normalized = normalizeValue(value)
    .replace(/[‘’]/g, "'")
    .replaceAll('centre', 'center')
    .replaceAll('archaelogy', 'archaeology')
    .replace(STARS, (_, word: string) => `${NUMBER_WORDS.indexOf(word)} star`)
    .replace(/[,?!]/g, ' $& ')
    .replace(/(?<=[\p{L}\p{N}_])\.(?=$| )/gu, ' .');
  return normalizeValue(
    NUMBERS.reduce(
      (text, word, number) => text.replace(word, (_, a: string, b: string) => a + number + b),
      respellTimes(normalized),
    ),
  );
}
