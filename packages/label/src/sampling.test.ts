import { expect, it } from 'vitest';

import { createMarker } from './sampling.js';

/**
 * Per round: the system's mentions, the user's mentions, and the expected marks with and without
 * sampling.
 */
const ROUNDS = [
  ['', 'area:north day:friday', 'area day', 'area day'],
  ['area:north', 'number:2', 'number', 'area number'],
  ['location:inn location:lodge', '', 'location', 'location'],
  ['', 'location:inn day:sunday', 'day', 'day location'],
  ['number:2 day:sunday', '', '', 'day number'],
  // A string that was seen under another type counts as new for this type.
  ['', 'time:2', 'time', 'time'],
];

const createMentions = (text) =>
  [...text.matchAll(/(\w+):(\w+)/g)].map(([, type, value]) => ({ type, value }));

it.each([
  [true, 2],
  [false, 3],
])('returns the expected marks with sampling %s', (sampling, column) => {
  const mark = createMarker(sampling);
  const marks = ROUNDS.map(([system, user]) => {
    expect(mark('system', createMentions(system))).toEqual([]);
    return mark('user', createMentions(user)).join(' ');
  });
  expect(marks).toEqual(ROUNDS.map((round) => round[column]));
});
