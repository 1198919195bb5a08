import { createRandom } from '@slotflow/core';
import { expect, it } from 'vitest';

import { toAsciiDigits } from './digits.js';
import {
  findFormattedSpans,
  findIdentifiers,
  FORMAT_NAMES,
  getRecognizedFormat,
  hasFormat,
  inferFormat,
  listNormalizedValues,
  VALUE_FORMATS,
} from './formats.js';

const findValues = (text) =>
  findFormattedSpans(text, FORMAT_NAMES).map(({ format, start, end }) => [
    format,
    text.slice(start, end),
  ]);

it.each([
  ['write to a.b-c+d@x.example.', 'email', 'a.b-c+d@x.example'],
  ['it was ZK-77-1203, yes', 'code', 'ZK-77-1203'],
  ['ring +44 20 7946 0018!', 'phone', '+44 20 7946 0018'],
  ['on Friday?', 'weekday', 'Friday'],
  ['by the 2nd of June', 'date', '2nd of June'],
  ['from 2027-05-06.', 'date', '2027-05-06'],
  ['say 6.40 pm🙂', 'time', '6.40 pm'],
  ['quarter to nine then', 'time', 'quarter to nine'],
  ['only €1,300.50 left', 'money', '€1,300.50'],
  ['down to -6 outside', 'number', '-6'],
  ['about 2,000,000', 'number', '2,000,000'],
  ['全部で７個', 'number', '７'],
])('finds the complete value in %s', (text, format, value) => {
  expect(findValues(text)).toEqual([[format, value]]);
});

it.each(['at 1030am', 'a 500ml bottle', '2027-05-06', '1.250.000', '250000', '10.30 - 11.45'])(
  'finds no identifier in %s',
  (text) => expect(findIdentifiers(text)).toEqual([]),
);

it.each([
  ['email', 'a@b.example'],
  ['code', 'zk-1203'],
  ['phone', '020 7946 0018'],
  ['weekday', 'friday'],
  ['date', 'june 2nd'],
  ['date', '2027-05-06'],
  ['time', '09:30'],
  ['time', '7 pm'],
  ['money', '$1,300.50'],
  ['number', '-6'],
])('generates varied values that are recognized as %s, from %s', (format, example) => {
  const random = createRandom(1);
  const values = Array.from({ length: 100 }, () => VALUE_FORMATS[format].generate(example, random));
  expect(new Set(values).size).toBeGreaterThan(20);
  const recognized = values.filter((value) => hasFormat(value, getRecognizedFormat(format)));
  expect(recognized.length).toBeGreaterThanOrEqual(97);
});

it('infers the format that most values have', () => {
  expect(inferFormat(['2', 'three', '14', 'a few'])).toBe('number');
  expect(inferFormat(['monday', 'tomorrow', 'may 3'])).toBe('date');
  expect(inferFormat(['red', 'green', '7'])).toBeUndefined();
});

it('maps every spelling of a time to the same key', () => {
  const keys = listNormalizedValues('17:30, 5.30 pm or half past five; not 5 pm', 'time');
  expect(keys).toEqual(['330', '330', '330', '300']);
});

it('converts the digits of any script', () => {
  expect(toAsciiDigits('９ ٤ ७ 𝟠 3')).toBe('9 4 7 8 3');
});
