import {
  countDigits,
  generateDigits,
  scrambleCharacters,
  type ValueFormat,
  WORD_END,
  WORD_START,
} from './value-format.js';

const GROUP = String.raw`[A-Za-z\p{Nd}]{1,40}`;
/**
 * Matches quantities, times, ordinals and dates, such as `500ml`, `10-12pm`, `120-minute` and
 * `3-mar-2027`.
 */
const QUANTITY =
  /^(?:\d{1,4}(?:[-/]\d{1,4})?-?[a-z]+|\d+(?:am|pm)-\d+(?:am|pm)|\d+-[a-z]{3}-\d+)$/i;

function isCode(text: string): boolean {
  const digitCount = countDigits(text);
  if (!/[a-z]/i.test(text)) return /^\p{Nd}{6,}$/u.test(text) && !text.endsWith('000');
  if (digitCount < 2 || QUANTITY.test(text)) return false;
  const runCount = text.match(/[a-z]+|\p{Nd}+/giu)!.length;
  return digitCount >= 3 || (text.length >= 6 && runCount >= 3);
}

/**
 * The format of reference codes such as order numbers: letters and digits without spaces, or at
 * least 6 digits.
 */
export const code: ValueFormat = {
  pattern: new RegExp(
    String.raw`${WORD_START}(?<!\p{Nd}[:,.])${GROUP}(?:[\-_\/]${GROUP}){0,8}${WORD_END}(?![:,.]\p{Nd})`,
    'gv',
  ),
  validate: isCode,
  generate(example, random) {
    const extraGroups = Array.from(
      { length: random.pick([0, 0, 0, 0, 0, 1, 2]) },
      () => `-${generateDigits(2 + random.nextInt(3), random)}`,
    );
    return scrambleCharacters(example, random) + extraGroups.join('');
  },
};
