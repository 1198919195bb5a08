import type { Random } from '@slotflow/core';

import { generateInteger } from './digits.js';
import { type ValueFormat, WORD_END, WORD_START } from './value-format.js';

export const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const RELATIVE_DAYS = ['day after tomorrow', 'today', 'tomorrow', 'tonight'];

const WEEKDAY = `(?:${WEEKDAYS.join('|')})`;
const MONTH = `(?:${[...MONTHS, ...MONTHS.map((month) => month.slice(0, 3))].join('|')})`;
const DAY_OF_MONTH = String.raw`\p{Nd}{1,2}(?: ?(?:st|nd|rd|th))?`;

function formatOrdinal(day: number): string {
  const suffixes: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
  return day + suffixes[new Intl.PluralRules('en', { type: 'ordinal' }).select(day)]!;
}

function generateTextualDate(random: Random): string {
  const [day, month] = [generateInteger(1, 28, random), random.pick(MONTHS)];
  const dayText = random.chance(0.6) ? formatOrdinal(day) : day;
  return random.pick([
    random.pick(RELATIVE_DAYS.slice(1)),
    random.pick(WEEKDAYS),
    `${random.pick(['next', 'this'])} ${random.pick(WEEKDAYS)}`,
    `${month} ${dayText}`,
    `${dayText} ${random.pick(['', 'of '])}${month}`,
  ]);
}

export const date: ValueFormat = {
  pattern: new RegExp(
    WORD_START +
      `(?:${[
        String.raw`\p{Nd}{4}-\p{Nd}{1,2}-\p{Nd}{1,2}`,
        String.raw`\p{Nd}{1,2}[.\/]\p{Nd}{1,2}[.\/]\p{Nd}{2,4}`,
        String.raw`\p{Nd}{1,2}\/\p{Nd}{1,2}`,
        String.raw`(?:${DAY_OF_MONTH} (?:of )?${MONTH}|${MONTH} (?:the )?${DAY_OF_MONTH})(?:,? \p{Nd}{4})?(?!:)`,
        String.raw`\p{Nd}{1,2}(?:st|nd|rd|th)`,
        `(?:(?:next|this) )?${WEEKDAY}`,
        ...RELATIVE_DAYS,
      ].join('|')})` +
      WORD_END,
    'giv',
  ),
  generate(example, random) {
    if (/\p{L}/u.test(example)) return generateTextualDate(random);
    // An integer in [1, 12] is valid as both a day and a month.
    return example.replace(/\p{Nd}+/gu, ({ length }) =>
      length > 2
        ? String(generateInteger(1950, 2040, random))
        : String(generateInteger(1, 12, random)).padStart(length, '0'),
    );
  },
};

export const weekday: ValueFormat = {
  pattern: new RegExp(WORD_START + WEEKDAY + WORD_END, 'giv'),
  generate: (_, random) =>
    random.chance(0.7) ? random.pick(WEEKDAYS) : generateTextualDate(random),
};
