import { expect, it } from 'vitest';

import { createRespeller } from './respelling.js';

const VALUES = ['Kings Lynn', 'centre', 'stevenage', 'east', '7 pm', 'dontcare', 'ireland', 'C'];
const slot = { values: VALUES.map((value) => [value, 1]) };
const respell = createRespeller(slot, true);

it.each([
  ['spaces, apostrophes and case', "KING'S  lynn", 'Kings Lynn'],
  ['a doubled letter', 'centtre', 'centre'],
  ['a missing letter of a long value', 'stevnage', 'stevenage'],
  ['two swapped letters', 'cenrte', 'centre'],
])('corrects %s', (_, text, value) => {
  expect(respell(text)).toBe(value);
});

it.each([
  ['a replaced letter', 'iceland'],
  ['another first letter', 'rings lynn'],
  ['another ending', 'centres'],
  ['a typo in a short word', 'esat'],
  ['a number', '7pm'],
  ['dontcare', 'dont care'],
  ['a symbol that is part of a name', 'C++'],
  ['punctuation alone', '?!'],
])('finds nothing for %s', (_, text) => {
  expect(respell(text)).toBeUndefined();
});

it('corrects only punctuation without allowTypos', () => {
  expect(["king's lynn", 'centtre'].map(createRespeller(slot, false))).toEqual([
    'Kings Lynn',
    undefined,
  ]);
});
