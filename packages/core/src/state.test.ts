import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import {
  getChangedSlots,
  hasCommonValue,
  normalizeValue,
  stateToTree,
  stateTreeSchema,
  toSlotKey,
} from './state.js';

const createEntry = (slot, ...values) => ({ domain: 'inn', slot, values });

it.each(['__proto__', 'constructor', 'toString'])('keeps a domain and a slot called %s', (name) => {
  const json = `{"${name}":{"${name}":"x"}}`;
  const state = stateTreeSchema.parse(JSON.parse(json));
  expect(state).toEqual([{ domain: name, slot: name, values: ['x'] }]);
  expect(JSON.stringify(stateToTree(state))).toBe(json);
  expect({}[name]).not.toBe('x');
});

it('reads only "", null and an empty list as unset', () => {
  const inn = { a: '', b: null, c: [], d: 'None', e: 0, f: false, g: ['', 'x', 'y'] };
  expect(stateTreeSchema.parse({ inn, bus: {}, cab: null })).toEqual([
    createEntry('d', 'None'),
    createEntry('e', '0'),
    createEntry('f', 'false'),
    createEntry('g', 'x', 'y'),
  ]);
});

it.each([
  [[], []],
  [{ inn: 'cheap' }, ['inn']],
  [{ inn: { price: { low: 1 } } }, ['inn', 'price']],
])('rejects the tree %j, and reports the error path', (tree, path) => {
  expect(stateTreeSchema.safeParse(tree).error.issues[0].path).toEqual(path);
});

it('writes one value as a string and alternatives as a list', () => {
  expect(stateToTree([createEntry('a', 'x'), createEntry('b', 'y', 'z')])).toEqual({
    inn: { a: 'x', b: ['y', 'z'] },
  });
});

it('distinguishes slots with identical dotted names', () => {
  expect(toSlotKey({ domain: 'a.b', slot: 'c' })).not.toBe(toSlotKey({ domain: 'a', slot: 'b.c' }));
});

it('normalises case, composition and white space, and nothing else', () => {
  expect(normalizeValue(' Cafe\u0301\t\u00a0NO.1\n')).toBe('café no.1');
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'aZ@[A~ \t-') }), (value) => {
      expect(normalizeValue(value)).toBe(value.toLowerCase().split(/\s/).filter(Boolean).join(' '));
    }),
    { seed: 1 },
  );
});

it('treats a value as unchanged when its alternatives overlap', () => {
  expect(hasCommonValue(['noon', '12:00'], ['Noon'])).toBe(true);
  const before = [
    createEntry('time', 'noon', '12:00'),
    createEntry('area', 'east'),
    createEntry('gone', 'x'),
  ];
  const after = [
    createEntry('time', '12:00'),
    createEntry('area', 'west'),
    createEntry('day', 'friday'),
  ];
  expect(getChangedSlots(before, after)).toEqual(after.slice(1));
});
