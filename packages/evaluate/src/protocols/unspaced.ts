/** Do not add aliases to this normalization: scores under this protocol must stay comparable. */
import { normalizeValue, NUMBER_WORDS } from '@slotflow/core';

import { equalAfter, type Protocol } from './rules.js';

function normalizeUnspaced(value: string): string {
  return normalizeValue(value)
    .replace(/[\p{L}\p{M}\p{N}]+/gu, (word) => {
      const number = NUMBER_WORDS.indexOf(word);
      return number < 0 ? word : String(number);
    })
    .replace(/[ '‘’]/g, '');
}

export const createUnspacedRules: Protocol = () => ({ credit: equalAfter(normalizeUnspaced) });
