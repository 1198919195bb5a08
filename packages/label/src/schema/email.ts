import type { Random } from '@slotflow/core';

import { generateDigits, generateLetters, type ValueFormat } from './value-format.js';

const ALPHANUMERIC = String.raw`\p{Script=Latin}\p{Nd}`;
/** Quantifiers are bounded so that matching time is linear in the text length. */
const LOCAL_PART = String.raw`(?<![${ALPHANUMERIC}])[${ALPHANUMERIC}][${ALPHANUMERIC}._%+'\-]{0,63}`;
const DOMAIN_LABEL = String.raw`[${ALPHANUMERIC}\-]{1,63}`;

function generateParts(count: number, separators: readonly string[], random: Random): string {
  return Array.from(
    { length: count },
    (_, index) =>
      (index > 0 ? random.pick(separators) : '') + generateLetters(2 + random.nextInt(7), random),
  ).join('');
}

export const email: ValueFormat = {
  pattern: new RegExp(String.raw`${LOCAL_PART}@${DOMAIN_LABEL}(?:\.${DOMAIN_LABEL}){1,8}`, 'gv'),
  generate(_, random) {
    const name = generateParts(random.pick([1, 1, 2, 2, 2, 3, 4]), [...'..._-+'], random);
    const digits = generateDigits(random.pick([0, 0, 0, 1, 2, 4]), random);
    const host = generateParts(random.pick([1, 1, 1, 2, 3]), [...'..-'], random);
    return `${name}${digits}@${host}.${generateLetters(2 + random.nextInt(3), random)}`;
  },
};
