import { NUMBER_WORDS } from '@slotflow/core';

import { generateInteger, toAsciiDigits } from './digits.js';
import { type ValueFormat, WORD_END, WORD_START } from './value-format.js';

const HOUR_WORD = `(?:${NUMBER_WORDS.slice(1).join('|')})`;
const HOUR = String.raw`(?:\p{Nd}{1,2}|${HOUR_WORD})`;
const PERIOD = String.raw` ?(?:[ap]m|[ap]\.m\.?|o ?['’]? ?clock|uhr)`;
const MINUTES_OFFSET = String.raw`(?:half|quarter|five|ten|twenty) (?:past|to) `;

export const time: ValueFormat = {
  pattern: new RegExp(
    WORD_START +
      `(?:${[
        String.raw`\p{Nd}{1,2}[:.h]\p{Nd}{2}${PERIOD}`,
        String.raw`\p{Nd}{1,2}[:h]\p{Nd}{2}`,
        `${MINUTES_OFFSET}${HOUR}(?:${PERIOD})?`,
        `${HOUR}${PERIOD}`,
        'noon|midday|midnight',
      ].join('|')})` +
      WORD_END,
    'giv',
  ),
  /**
   * Returns the time in minutes modulo 12 hours, so that "5 pm", "17:00" and "5:00" have the same
   * key.
   */
  normalize(text) {
    const lower = toAsciiDigits(text).toLowerCase();
    const [, offset, direction, rest = lower] = /^(\w+) (past|to) (.*)/.exec(lower) ?? [];
    const [, hour = '0', minute = '0'] = /(\d+)(?:[:.h](\d\d))?/.exec(rest) ?? [];
    const hourIndex = NUMBER_WORDS.indexOf(/^[a-z]+?(?= |[ap]m|$)/.exec(rest)?.[0] ?? '');
    const offsets: Record<string, number> = { half: 30, quarter: 15, five: 5, ten: 10, twenty: 20 };
    const minutes =
      60 * (hourIndex < 0 ? Number(hour) : hourIndex) +
      Number(minute) +
      (offset ? offsets[offset]! * (direction === 'to' ? -1 : 1) : 0);
    return String((minutes + 720) % 720);
  },
  generate(example, random) {
    const minute = String(5 * random.nextInt(12)).padStart(2, '0');
    const hasPeriod = /[ap]\.?m/.test(example);
    // Randomly switches between 12-hour and 24-hour notation, because users write times in
    // notations that may not occur in train.
    if (hasPeriod === random.chance(0.15)) {
      const hour = String(random.nextInt(24));
      return `${example.startsWith('0') ? hour.padStart(2, '0') : hour}:${minute}`;
    }
    const separator = example.includes('.') ? '.' : ':';
    const minutes = random.chance(0.5) ? separator + minute : '';
    return `${generateInteger(1, 12, random)}${minutes}${random.pick([' ', ' ', ''])}${random.pick(['am', 'pm'])}`;
  },
};
