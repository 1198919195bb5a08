import { dialogTable, stateToTree } from '@slotflow/core';
import { labelDialogs, labelledTable } from '@slotflow/label';
import { FIRST_LISTED, getFirstSpanColumn, KEEP, NONE } from '@slotflow/pack';
import { expect, it } from 'vitest';

import { createUserTurn, prepareModel } from '../../ferry.fixture.js';
import { networkOf } from '../../model-spec.js';
import { fitNovelty } from './novelty.js';

const days = ['Monday', 'Monday', 'Friday', 'Friday'];
const { spec, labelTurns } = await prepareModel(
  days.map((day) => [createUserTurn(day, { ferry: { day } })]),
);
const { packing } = spec;

/**
 * Decodes scripted outputs for a single slot. A round is its text and its probabilities by choice:
 * `keep`, `none`, a listed value, or a span `first-last` of token indices in the window.
 */
const decodeRounds = (...rounds) => decodeWithSpec({}, ...rounds);

async function decodeWithSpec(overrides, ...rounds) {
  const modelSpec = { ...spec, ...overrides };
  const { packing, ontology } = modelSpec;
  const columnsByChoice = { keep: KEEP, none: NONE };
  packing.listed[0].forEach((value, index) => (columnsByChoice[value] = FIRST_LISTED + index));
  const runAsync = async (_, { token }) => {
    const [firstSpanColumn, length] = [getFirstSpanColumn(packing), token.data.length];
    const choices = rounds.map(() => Array(firstSpanColumn + length).fill(-1e9));
    const ends = rounds.map(() => Array(length).fill(0));
    rounds.forEach(([, probabilities], round) => {
      for (const [choice, probability] of Object.entries(probabilities)) {
        const [first, last] = choice.split('-').map(Number);
        choices[round][columnsByChoice[choice] ?? firstSpanColumn + first] = Math.log(probability);
        if (last) ends[round][last] = 30;
      }
    });
    const toHostTensor = (rows) => ({
      shape: [rows.length, rows[0].length],
      data: Float32Array.from(rows.flat()),
    });
    return {
      choices: toHostTensor(choices),
      ends: toHostTensor(ends),
      pairs: { data: Int32Array.from(rounds.keys()) },
    };
  };
  const dialogs = await Array.fromAsync(
    labelledTable.rows(
      labelDialogs(
        dialogTable.batches([
          { id: '0', split: 'test', turns: rounds.map(([text]) => createUserTurn(text)) },
        ]),
        { ontology },
      ),
    ),
  );
  const [prediction] = await networkOf(modelSpec).decode({ runAsync }, dialogs);
  return prediction.rounds.map(({ state }) => stateToTree(state).ferry?.day);
}

it('keeps the previous predicted value until it is replaced or cleared', async () => {
  const chosen = ['keep', 'Monday', 'keep', 'Friday', 'none', 'keep'];
  const values = await decodeRounds(...chosen.map((choice) => ['', { [choice]: 1 }]));
  expect(values).toEqual([undefined, 'Monday', 'Monday', 'Friday', undefined, undefined]);
});

it('sums the probabilities of choices that yield the same value', async () => {
  const probabilities = { Friday: 0.4, Monday: 0.25, '1-1': 0.2, none: 0.15 };
  expect(await decodeRounds(['MONDAY', probabilities])).toEqual(['Monday']);
});

it('adds the probability of keep to the previous value', async () => {
  const probabilities = { Friday: 0.4, Monday: 0.3, keep: 0.3 };
  expect(await decodeRounds(['', { Monday: 1 }], ['', probabilities])).toEqual([
    'Monday',
    'Monday',
  ]);
});

it('copies a slice of the original text, from an earlier utterance too', async () => {
  const text = '🍕 on Fe\u0302te  Day!';
  const values = await decodeRounds([text, { keep: 1 }], ['ok', { '3-4': 1 }]);
  expect(values).toEqual([undefined, 'Fe\u0302te  Day']);
});

it('ends a span inside the utterance where it starts', async () => {
  expect(await decodeRounds(['on Midsummer', { '2-4': 1 }], ['eve', { keep: 1 }])).toEqual([
    'Midsummer',
    'Midsummer',
  ]);
});

it('downweights an unseen value by the unseen rate in dev, but still copies it at high probability', async () => {
  async function fitPacking(devDays) {
    const dev = await labelTurns(devDays.map((day) => [createUserTurn(day, { ferry: { day } })]));
    const source = labelledTable.batches(dev);
    return { ...packing, novelty: await fitNovelty(source, spec.ontology) };
  }
  const closed = await fitPacking(Array(28).fill('MONDAY'));
  const [open, unknown] = [await fitPacking(['Monday', 'Yule']), await fitPacking([])];
  expect([closed, open, unknown].flatMap(({ novelty }) => novelty)).toEqual([
    expect.closeTo(0.2),
    1,
    1,
  ]);
  const unsure = ['payday', { '1-1': 0.75, Friday: 0.25 }];
  expect(await decodeWithSpec({ packing: open }, unsure)).toEqual(['payday']);
  expect(await decodeWithSpec({ packing: closed }, unsure)).toEqual(['Friday']);
  expect(
    await decodeWithSpec({ packing: closed }, ['payday', { '1-1': 0.85, Friday: 0.15 }]),
  ).toEqual(['payday']);
});

it('maps an inflected mention of a closed slot to its value if train contains the form', async () => {
  const round = ['fridays', { '1-1': 1 }];
  expect(await decodeRounds(round)).toEqual(['fridays']);
  const [slot] = spec.ontology.slots;
  const ontology = { ...spec.ontology, slots: [{ ...slot, variants: [['fridays', 'friday']] }] };
  expect(await decodeWithSpec({ ontology }, round)).toEqual(['Friday']);
});

it('maps a misspelled value to the known value only if the packing allows typos', async () => {
  const decodeWithTypos = (typos, text) =>
    decodeWithSpec({ packing: { ...packing, typos } }, [text, { '1-1': 1 }]);
  expect(await decodeWithTypos([true], 'firday')).toEqual(['Friday']);
  expect(await decodeWithTypos([true], 'payday')).toEqual(['payday']);
  expect(await decodeWithTypos([false], 'firday')).toEqual(['firday']);
});
