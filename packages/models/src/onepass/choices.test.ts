import { createRandom, getRounds } from '@slotflow/core';
import {
  createWindows,
  createWordTokenizer,
  feedsOf,
  FIRST_LISTED,
  getFirstSpanColumn,
  packInputs,
} from '@slotflow/pack';
import { compile, uniformInitializer } from '@slotflow/tensor';
import { afterAll, describe, expect, it } from 'vitest';

import { createSystemTurn, createUserTurn, FERRY_DIALOGS, prepareModel } from '../ferry.fixture.js';
import { networkOf } from '../model-spec.js';

const { spec, labelTurns } = await prepareModel();
const { ontology, packing } = spec;
const [program] = networkOf(spec).programs;
const session = await compile([program]);
afterAll(() => session.close());

// All weights and biases are large, so that any dependency of an output on a token is measurable.
session.write(
  Object.fromEntries(
    session.variables.map(({ name, shape }) => {
      const size = shape.reduce((a, b) => a * b, 1);
      return [name, { shape, data: uniformInitializer(0.5)(size, createRandom(name)) }];
    }),
  ),
);

const FIRST_SPAN_COLUMN = getFirstSpanColumn(packing);

/**
 * Runs the dialogs as one batch. Returns, for each dialog, the outputs of every (round, slot)
 * query.
 */
async function runQueries(turnLists, windowTokens = 256) {
  const tokenizer = createWordTokenizer(packing.vocabulary);
  const dialogs = (await labelTurns(turnLists)).map((dialog) =>
    createWindows(dialog, tokenizer, { windowTokens }),
  );
  const { choices, ends } = session.run(program, feedsOf(packInputs(dialogs.flat(), ontology)));
  const getRow = ({ shape: [, width], data }, index) => [
    ...data.subarray(index * width, (index + 1) * width),
  ];
  let next = 0;
  return dialogs.map((windows) =>
    windows.flatMap(({ rounds, utterances }) =>
      rounds.flatMap(({ utterance }) => {
        const prefixTokens = utterances.slice(0, utterance + 1).flatMap(({ tokens }) => tokens);
        return ontology.slots.map((_, slot) => {
          const all = getRow(choices, next);
          const logits = [
            ...all.slice(0, FIRST_SPAN_COLUMN + prefixTokens.length),
            ...getRow(ends, next++).slice(0, prefixTokens.length),
          ];
          return { slot, prefixTokens, all, logits: logits.map((logit) => Math.max(logit, -1e3)) };
        });
      }),
    ),
  );
}

/**
 * Returns the maximum absolute difference between the logits of `queries` and those of `others`.
 */
function computeMaxDifference(queries, others) {
  expect(queries.length).toBeGreaterThan(0);
  const differences = queries.flatMap(({ logits }, query) =>
    logits.map((logit, index) => Math.abs(logit - others[query].logits[index])),
  );
  return Math.max(...differences);
}

const longDialog = [
  ...FERRY_DIALOGS[1],
  createUserTurn(''),
  ...FERRY_DIALOGS[0],
  createSystemTurn(''),
  ...FERRY_DIALOGS[2],
];

describe.each([
  ['one window', 256],
  ['several windows', 20],
])('a dialog in %s', (_, windowTokens) => {
  it('computes the same logits for a round regardless of later utterances', async () => {
    const [complete] = await runQueries([longDialog], windowTokens);
    expect(complete).toHaveLength(getRounds({ turns: longDialog }).length * ontology.slots.length);
    const continuation = [
      createSystemTurn('Gull Rock on Monday, with a cabin?'),
      createUserTurn('No, Seal Bay on Friday'),
    ];
    for (let end = 2; end < longDialog.length; end++) {
      const [prefix] = await runQueries([longDialog.slice(0, end)], windowTokens);
      const [altered] = await runQueries(
        [[...longDialog.slice(0, end), ...continuation]],
        windowTokens,
      );
      expect(computeMaxDifference(prefix, complete)).toBeLessThan(1e-4);
      expect(computeMaxDifference(prefix, altered)).toBeLessThan(1e-4);
    }
  });

  it('has the same logits regardless of the other dialogs in its batch', async () => {
    const batch = [FERRY_DIALOGS[0], longDialog, [createUserTurn('')], FERRY_DIALOGS[2]];
    const batched = await runQueries(batch, windowTokens);
    for (const [index, turns] of batch.entries()) {
      const [unbatched] = await runQueries([turns], windowTokens);
      expect(computeMaxDifference(unbatched, batched[index])).toBeLessThan(1e-4);
    }
  });
});

it('makes a round’s logits depend on the words of earlier utterances and their order', async () => {
  const firstUtterances = ['to Gull Rock', 'to Seal Bay', 'Gull Rock to'];
  const dialogs = await runQueries(
    firstUtterances.map((text) => [createSystemTurn(text), createUserTurn('Book that')]),
  );
  expect(computeMaxDifference(dialogs[0], dialogs[1])).toBeGreaterThan(0.01);
  expect(computeMaxDifference(dialogs[0], dialogs[2])).toBeGreaterThan(0.01);
});

it('assigns all probability to keep, none, the slot’s listed values and the prefix’s words', async () => {
  for (const { slot, prefixTokens, all } of (
    await runQueries([longDialog, [createUserTurn('')]])
  ).flat()) {
    const isValidColumn = (column) =>
      column < FIRST_SPAN_COLUMN
        ? column < FIRST_LISTED + packing.listed[slot].length
        : Boolean(prefixTokens[column - FIRST_SPAN_COLUMN]?.key);
    expect(all.map((logit) => logit > -1e3)).toEqual(all.map((_, column) => isValidColumn(column)));
    expect(all.reduce((total, logit) => total + Math.exp(logit), 0)).toBeCloseTo(1, 4);
  }
});
