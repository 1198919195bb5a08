import { expect, it } from 'vitest';

import { createGrounders } from './grounding.js';
import { createWordTokenizer } from './tokenizer.js';

function groundValue(slot, value, text, packing = {}) {
  const ontology = { words: ['to', 'irish'], slots: [{ values: [[value, 2]], ...slot }] };
  const tokens = [{ key: '' }, ...createWordTokenizer([]).encode(text)];
  const result = createGrounders(ontology, packing)[0](value, [{ turn: { text }, tokens }]);
  return typeof result === 'string' ? result : tokens[result.first].key;
}

it.each([
  ['a value that is in the text', {}, 'Ireland', 'to Ireland', 'accepted'],
  ['a paraphrase', {}, 'Ireland', 'to Dublin', 'accepted'],
  ['a word that train has', {}, 'Iris', 'irish', 'accepted'],
  ['a value one letter away', {}, 'Ireland', 'to Iceland', 'iceland'],
  ['a value with the same stem', {}, 'Dominica', 'to Dominicana', 'dominicana'],
  ['a sensitive value that is not in the text', { sensitive: true }, 'Ilsa', 'Ilse', 'rejected'],
  ['a sensitive value that is in the text', { sensitive: true }, 'Ilsa', 'to ILSA', 'ilsa'],
  ['a name with one other word', {}, 'Dr. Voss', 'to Dr. Orne', 'dr'],
  ['another time', { format: 'time' }, '18:00', 'at 9:20 am', 'rejected'],
  ['the same time', { format: 'time' }, '18:00', 'at 6 pm', 'accepted'],
  ['another number', { format: 'number', verbatim: true }, '4', 'for -4', 'rejected'],
  ['the same number', { format: 'number', verbatim: true }, '4', 'for four', 'accepted'],
])('checks a listed choice against %s', (_, slot, value, text, expected) => {
  expect(groundValue(slot, value, text)).toBe(expected);
});

it('accepts a typo, but no other word, where train corrects typos', () => {
  const packing = { typos: [true] };
  expect(groundValue({}, 'Ireland', 'Irelnd', packing)).toBe('accepted');
  expect(groundValue({}, 'Ireland', 'Iceland', packing)).toBe('iceland');
});
