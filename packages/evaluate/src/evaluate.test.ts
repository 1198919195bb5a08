import { dialogTable, predictionTable, readAllRows } from '@slotflow/core';
import { expect, it } from 'vitest';

import { createFerryState, createGold, createPredictions } from './dialogs.fixture.js';
import { compare, digestGold, evaluate, score } from './index.js';

it('returns the metrics of score, and each incorrect dialog with both states, as plain JSON', async () => {
  const [oslo, kiel] = [createFerryState({ to: 'Oslo' }), createFerryState({ to: 'Kiel' })];
  const gold = createGold({ right: [oslo], wrong: [undefined, oslo, oslo] });
  const predictions = createPredictions({ right: [oslo], wrong: [{}, kiel] });
  const evaluation = await evaluate(gold, predictions);
  expect(evaluation.metrics).toEqual(await score(gold, predictions));
  expect(JSON.parse(JSON.stringify(evaluation))).toStrictEqual(evaluation);
  expect(evaluation.wrongDialogs.map(({ id }) => id)).toEqual(['wrong']);
  const to = { domain: 'ferry', slot: 'to', gold: ['Oslo'] };
  expect(evaluation.wrongDialogs[0].turns.flatMap(({ round }) => round ?? [])).toEqual([
    {
      number: 2,
      correct: false,
      missing: false,
      slots: [{ ...to, predicted: ['Kiel'], error: 'wrongValue' }],
    },
    { number: 3, correct: false, missing: true, slots: [{ ...to, error: 'missed' }] },
  ]);
});

it('returns the same results for plain arrays as for streams', async () => {
  const gold = createGold({
    a: [createFerryState({ to: 'Oslo' }), createFerryState({ to: 'Kiel' })],
  });
  const predictions = createPredictions({
    a: [createFerryState({ to: 'oslo' }), createFerryState({ to: 'oslo' })],
  });
  const goldRows = await readAllRows(dialogTable, gold);
  const predictionRows = await readAllRows(predictionTable, predictions);
  expect(await score(goldRows, predictionRows)).toMatchObject({ correct: 1, rounds: 2 });
  expect(await evaluate(goldRows, predictionRows)).toEqual(await evaluate(gold, predictions));
  expect(await compare(goldRows, predictionRows, predictions)).toMatchObject({ difference: 0 });
  expect(await digestGold(goldRows)).toBe(await digestGold(gold));
});
