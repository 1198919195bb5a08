import { DONTCARE, getChangedSlots, getRounds, toSlotKey } from '@slotflow/core';
import { expect, it } from 'vitest';

import { DEMO_DOMAINS } from './domains.js';
import { generateDemo } from './generate.js';

const demo = generateDemo();

/** Each round, with the preceding system text and the previous state. */
const rounds = demo.flatMap(({ split, turns }) =>
  getRounds({ turns }).map((round, index, dialogRounds) => {
    const previousState = dialogRounds[index - 1]?.state ?? [];
    const systemText = turns[turns.indexOf(round) - 1]?.text ?? '';
    return {
      ...round,
      split,
      systemText,
      previousState,
      changes: getChangedSlots(previousState, round.state),
    };
  }),
);
const changes = rounds.flatMap((round) =>
  round.changes.map((change) => ({ ...round, ...change, value: change.values[0] })),
);
const containsValue = (text, value) => new RegExp(`\\b${value}\\b`, 'i').test(text);

it('is deterministic for a seed, and prefixes each id with synthetic-', () => {
  expect(generateDemo()).toEqual(demo);
  expect(generateDemo(2)).not.toEqual(demo);
  expect(demo.filter(({ id }) => !id.startsWith('synthetic-'))).toEqual([]);
});

it.each([
  [
    'two domains in one dialog',
    ({ state }) => new Set(state.map(({ domain }) => domain)).size === 2,
  ],
  [
    'corrections',
    (change) =>
      change.previousState.some((previousEntry) => toSlotKey(previousEntry) === toSlotKey(change)),
  ],
  ['don’t-cares', ({ value }) => value === DONTCARE],
  [
    'accepted offers',
    ({ text, systemText, value }) =>
      containsValue(systemText, value) && !containsValue(text, value),
  ],
])('has %s in every split', (_, isCase) => {
  expect(new Set(changes.filter(isCase).map(({ split }) => split)).size).toBe(3);
});

it('has no test name that occurs in the train text', () => {
  const train = rounds
    .filter(({ split }) => split === 'train')
    .map(({ systemText, text }) => `${systemText} ${text}`)
    .join();
  const names = changes.filter(({ split, slot }) => split === 'test' && slot === 'name');
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter(({ value }) => containsValue(train, value))).toEqual([]);
});

it('sets a value only if the user mentions it, accepts it, or has no preference', () => {
  const isGrounded = ({ text, systemText, value }) =>
    value === DONTCARE
      ? /any|whatever|wherever|not mind|not matter|no preference/i.test(text)
      : containsValue(text, value) ||
        (containsValue(systemText, value) && /^(Yes|Perfect|Great)/.test(text));
  expect(changes.filter((change) => !isGrounded(change))).toEqual([]);
});

it('records every value that the user mentions, and never unsets a slot', () => {
  const values = new Set(
    DEMO_DOMAINS.flatMap(({ search, booking }) => [...search, ...booking]).flatMap(
      (slot) => slot.values,
    ),
  );
  for (const { text, state, previousState, changes: changed } of rounds) {
    const recorded = changed.map(({ values: [value] }) => value);
    expect(
      [...values].filter((value) => containsValue(text, value) && !recorded.includes(value)),
    ).toEqual([]);
    expect(state.map(toSlotKey)).toEqual(expect.arrayContaining(previousState.map(toSlotKey)));
  }
});
