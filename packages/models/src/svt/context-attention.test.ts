import { createRandom } from '@slotflow/core';
import { feedsOf, toVectorTensors } from '@slotflow/pack';
import { compile, constant, initialValues, uniformInitializer } from '@slotflow/tensor';
import { expect, it } from 'vitest';

import { attendToContext } from './context-attention.js';
import { computeTurnWeight } from './decay.js';

const [WIDTH, HEADS] = [4, 2];
const part = [0, 1, 1, 2, 2, 2, 3, 4, 5, 5];
const batch = {
  part,
  partWindow: [0, 0, 0, 0, 1, 1],
  partTurn: [-1000, 0, 1, 2, -1000, 7],
  marks: Float32Array.of(0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 0),
  roundWindow: [0, 0, 1],
  roundTurn: [1, 2, 7],
};
const slotTypes = [1, 0, 0];
const createRandomRows = (rows) => uniformInitializer(2)(rows * WIDTH, createRandom(rows));
const [slots, text] = [createRandomRows(slotTypes.length), createRandomRows(part.length)];
const columns = [...Array(WIDTH).keys()];
const sumNumbers = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** The paper's equation 9, token by token. The biases of dense layers start at 0. */
function computeReferenceAttention(weights, decay, round, slot) {
  const projectRow = (rows, row, name) =>
    columns.map((column) =>
      sumNumbers(
        columns.map(
          (i) => rows[row * WIDTH + i] * weights[`${name}.weight`].data[i * WIDTH + column],
        ),
      ),
    );
  const query = projectRow(slots, slot, 'context.query');
  const visibleTokens = [...part.keys()]
    .map((token) => ({ token, turnOffset: batch.roundTurn[round] - batch.partTurn[part[token]] }))
    .filter(({ token, turnOffset }) => {
      return batch.partWindow[part[token]] === batch.roundWindow[round] && turnOffset >= 0;
    });
  const attended = columns.map((column) => {
    const head = columns.filter((i) => i >> 1 === column >> 1);
    const attentionWeights = visibleTokens.map(({ token, turnOffset }) => {
      const key = projectRow(text, token, 'context.key');
      const isMarked = decay && batch.marks[2 * part[token] + slotTypes[slot]];
      const bias = isMarked ? Math.ceil(50 * computeTurnWeight(decay, turnOffset)) / 50 : 0;
      return Math.exp(sumNumbers(head.map((i) => query[i] * key[i])) / Math.SQRT2 + bias);
    });
    const values = visibleTokens.map(
      ({ token }) => projectRow(text, token, 'context.value')[column],
    );
    return (
      sumNumbers(attentionWeights.map((attentionWeight, i) => attentionWeight * values[i])) /
      sumNumbers(attentionWeights)
    );
  });
  return projectRow(attended, 0, 'context.out');
}

it.each([undefined, 'linear', 'half-inverse-plus-one'])(
  'equals one softmax over the prefix tokens, biased on marked turns by the decay %s',
  async (decay) => {
    const createTable = (data) => constant({ shape: [data.length / WIDTH, WIDTH], data });
    const options = { heads: HEADS, slotTypes, typeCount: 2, decay, recency: false };
    const program = { rows: attendToContext(createTable(slots), createTable(text), options) };
    const session = await compile([program]);
    const weights = initialValues(session.variables, 1);
    session.write(weights);
    const { rows } = session.run(program, feedsOf(toVectorTensors(batch)));
    session.close();
    const expected = batch.roundTurn.flatMap((_, round) =>
      slotTypes.flatMap((_, slot) => computeReferenceAttention(weights, decay, round, slot)),
    );
    expect([...rows.data]).toEqual(expected.map((x) => expect.closeTo(x, 4)));
  },
);
