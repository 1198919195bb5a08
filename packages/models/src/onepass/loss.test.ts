import { feedsOf, toVectorTensors } from '@slotflow/pack';
import { compile, constant } from '@slotflow/tensor';
import { expect, it, onTestFinished } from 'vitest';

import { computeChoiceLoss } from './loss.js';

const createLogTensor = (rows) =>
  constant({
    shape: [rows.length, rows[0].length],
    data: Float32Array.from(rows.flat(), Math.log),
  });

it('computes the negative log marginal probability of each gold value, per round', async () => {
  // The columns are keep, none, and spans starting at three tokens. The rows are two rounds of two
  // slots.
  const choices = createLogTensor([
    [0.1, 0.2, 0.3, 0.15, 0.25],
    [0.6, 0.3, 0.05, 0.03, 0.02],
    [0.2, 0.2, 0.2, 0.2, 0.2],
    [0.2, 0.2, 0.2, 0.2, 0.2],
  ]);
  const ends = createLogTensor([[1, 3, 50], ...Array(3).fill([1, 1, 1])]);
  const gate = { open: constant({ shape: [2, 2], data: Float32Array.of(1, 1, 1, 1) }) };
  const program = { loss: computeChoiceLoss({ choices, ends, gate }, 2, 3) };
  const session = await compile([program]);
  onTestFinished(session.close);
  // The second round is unlabelled. The first span has two tokens, which is its maximum length.
  const targets = toVectorTensors({
    choiceQuery: [0, 0, 0, 1, 1],
    choiceColumn: [0, 2, 4, 0, 1],
    choiceTarget: [0, 0, 0, 1, 1],
    spanChoice: [1, 2],
    spanPosition: [0, 2],
    spanLength: [2, 1],
    spanRoom: [2, 1],
  });
  const targetCount = { shape: [], data: Int32Array.of(2) };
  const { loss } = session.run(program, { ...feedsOf(targets), targetCount });
  expect(loss.data[0]).toBeCloseTo(-Math.log(0.1 + 0.3 * 0.75 + 0.25) - Math.log(0.6 + 0.3), 5);
});
