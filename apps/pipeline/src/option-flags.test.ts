import { expect, it } from 'vitest';

import { replaceOptionsWithFlags } from './option-flags.js';

it.each([
  ['Set option `idleTimeoutSeconds` or option `out`.', 'Set --idle-timeout-seconds or --out.'],
  ["Use option `asSplit: 'train'`.", 'Use --as-split train.'],
  ['Option `split` selects a part.', '--split selects a part.'],
  ['Add a `split` column.', 'Add a `split` column.'],
])('translates %s', (message, expected) => {
  expect(replaceOptionsWithFlags(message)).toBe(expected);
});
