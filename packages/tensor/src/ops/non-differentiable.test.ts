import { expect, it } from 'vitest';

import { toFloatTensor } from '../numbers.fixture.js';
import { compile } from '../session.js';
import { constant, vector } from '../tensor.js';
import * as ops from './non-differentiable.js';

it('computes each op', async () => {
  const permutation = vector([2, 0, 1]);
  const angles = constant(toFloatTensor([2], [0, Math.PI / 2]));
  const [matrix, rows] = [
    toFloatTensor([3, 2], [1, 2, 3, 4, 5, 6]),
    toFloatTensor([1, 2], [8, 9]),
  ].map(constant);
  const cases = [
    [ops.onesLike(permutation), [1, 1, 1]],
    [ops.zerosLike(permutation), [0, 0, 0]],
    [ops.cumsum(permutation), [2, 2, 3]],
    [ops.invertPermutation(permutation), [1, 2, 0]],
    [ops.sin(angles), [0, 1]],
    [ops.cos(angles), [1, 0]],
    [ops.scatterRows(matrix, vector([1]), rows), [1, 2, 8, 9, 5, 6]],
  ];
  const program = Object.fromEntries(cases.map(([tensor], index) => [index, tensor]));
  using session = await compile([program]);
  const outputs = await session.runAsync(program, {});
  expect(Object.values(outputs).map(({ data }) => [...data])).toEqual(
    cases.map(([, expected]) => expected.map((value) => expect.closeTo(value, 5))),
  );
});
