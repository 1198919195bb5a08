import { expect, it, onTestFinished } from 'vitest';

import { toFloatTensor } from '../numbers.fixture.js';
import { compile } from '../session.js';
import { ANY, input } from '../tensor.js';
import { exclusiveCumsum, nonzero, rowMax } from './select.js';

it('computes nonzero indices, the exclusive cumulative sum and row maxima', async () => {
  const x = input('x', 'float32', [ANY, 3]);
  const program = { indices: nonzero(x), ranks: exclusiveCumsum(x), maxima: rowMax(x) };
  const session = await compile([program]);
  onTestFinished(session.close);
  const { indices, ranks, maxima } = session.run(program, {
    x: toFloatTensor([2, 3], [0, 0, 0, 1, 0, 1]),
  });
  expect([...indices.data]).toEqual([3, 5]);
  expect([...ranks.data]).toEqual([0, 0, 0, 0, 1, 1]);
  expect([...maxima.data]).toEqual([0, 1]);
});
