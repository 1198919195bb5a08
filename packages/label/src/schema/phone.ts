import {
  countDigits,
  scrambleCharacters,
  type ValueFormat,
  WORD_END,
  WORD_START,
} from './value-format.js';

const DIGIT_COUNT = { min: 7, max: 19 };
/**
 * Matches dates, round amounts and amounts with thousands separators, which are rejected although
 * they can have as many digits as a phone number.
 */
const OTHER_NUMBER =
  /^(?:\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4}|\d{1,3}(?:\.\d{3})+|\d+\.\d{1,2}|[1-9][\d ]{0,5}000|\d\d?\.\d\d ?- ?\d\d?\.\d\d)$/;

/**
 * The format of phone numbers: 7 to 19 digits, optionally grouped. It also matches card and account
 * numbers.
 */
export const phone: ValueFormat = {
  pattern: new RegExp(
    String.raw`${WORD_START}(?<!\p{Nd}[:,.])\+?\(?\p{Nd}(?:\)?[ .\-]?\(?\p{Nd}){6,18}${WORD_END}(?!:\p{Nd})`,
    'gv',
  ),
  validate: (text) =>
    countDigits(text) >= DIGIT_COUNT.min &&
    countDigits(text) <= DIGIT_COUNT.max &&
    !OTHER_NUMBER.test(text),
  generate(example, random) {
    if (random.chance(0.5)) return scrambleCharacters(example, random);
    const groups = Array.from({ length: 2 + random.nextInt(3) }, () =>
      '0'.repeat(3 + random.nextInt(2)),
    );
    const prefix = random.pick(['0', '0', '+00 ', '+0 ', '(000) ']);
    return scrambleCharacters(prefix + groups.join(random.pick([' ', '-', ''])), random);
  },
};
