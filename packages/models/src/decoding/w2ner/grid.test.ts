import { expect, it } from 'vitest';

import { decodeGrid, encodeGrid, FIRST_TYPE, NEXT_WORD } from './grid.js';

const toSortedJson = (entities) => entities.map((entity) => JSON.stringify(entity)).sort();

it('links successive words above the diagonal, and puts the type at (last, first)', () => {
  // "sore left and right knees": "sore left knees" and "sore right knees" of type 0, "knees" of type 1.
  const entities = [
    { words: [0, 1, 4], type: 0 },
    { words: [0, 3, 4], type: 0 },
    { words: [4], type: 1 },
  ];
  const grid = encodeGrid(entities, 5);
  expect(grid.join('').match(/.{5}/g)).toEqual(['01010', '00001', '00000', '00001', '20003']);
  expect(toSortedJson(decodeGrid(grid, 5))).toEqual(toSortedJson(entities));
});

it.each([
  ['none', []],
  ['adjacent entities', [[0, 1], [2, 3], [4]]],
  ['nested entities', [[0, 1, 2, 3], [1, 2], [2]]],
  [
    'overlapping entities',
    [
      [0, 1, 2],
      [1, 2, 3],
    ],
  ],
  [
    'discontinuous entities',
    [
      [0, 2, 5],
      [1, 3],
    ],
  ],
])('round-trips entities through their grid: %s', (_, lists) => {
  const entities = lists.map((words, type) => ({ words, type }));
  expect(toSortedJson(decodeGrid(encodeGrid(entities, 6), 6))).toEqual(toSortedJson(entities));
});

it('decodes no entity from a typed cell that no path reaches', () => {
  const grid = encodeGrid([{ words: [0, 1, 2], type: 0 }], 3).with(1, 0);
  expect(decodeGrid(grid, 3)).toEqual([]);
});

it('limits the paths of a full grid, and returns the contiguous path first', () => {
  const side = 64;
  const grid = new Int32Array(side * side).map((_, index) =>
    index % side > index / side ? NEXT_WORD : 0,
  );
  const entities = decodeGrid(grid.with((side - 1) * side, FIRST_TYPE), side);
  expect(entities).toHaveLength(16);
  expect(entities[0].words).toEqual([...Array(side).keys()]);
});
