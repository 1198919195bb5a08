import { NUMBER_WORDS } from '@slotflow/core';

import { generateInteger, toAsciiDigits } from './digits.js';
import { generateDigits, type ValueFormat, WORD_END, WORD_START } from './value-format.js';

/** The pattern source for digits with optional thousands separators and decimals. */
export const UNSIGNED_NUMBER = String.raw`\p{Nd}{1,15}(?:[,.]\p{Nd}{3}(?!\p{Nd})){0,5}(?:[,.]\p{Nd}{1,6})?`;

export const number: ValueFormat = {
  pattern: new RegExp(
    String.raw`${WORD_START}(?:[\-−]?${UNSIGNED_NUMBER}(?!:?\p{Nd})|(?:${NUMBER_WORDS.join('|')})${WORD_END})`,
    'giv',
  ),
  normalize(text) {
    const index = NUMBER_WORDS.indexOf(text.toLowerCase());
    return index < 0 ? toAsciiDigits(text).replace('−', '-').replace(/\.0+$/, '') : String(index);
  },
  generate(example, random) {
    const [, sign = '', integer, decimals] =
      /^([-−]?)([\d,.]+?)([.,]\d{1,2})?$/.exec(toAsciiDigits(example)) ?? [];
    if (integer === undefined) return random.pick(NUMBER_WORDS.slice(1));
    const separator = /[,.]/.exec(integer)?.[0] ?? (decimals?.[0] === '.' ? ',' : '');
    const digitCount = integer.replace(/\D/g, '').length + random.pick([0, 0, 0, 1, 1, 2]);
    const digits = generateInteger(1, 9, random) + generateDigits(digitCount - 1, random);
    const fraction = decimals ? decimals[0] + generateDigits(decimals.length - 1, random) : '';
    return sign + digits.replace(/\B(?=(?:\d{3})+$)/g, separator) + fraction;
  },
};
