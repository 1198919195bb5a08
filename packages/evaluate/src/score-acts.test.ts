import { dialogTable, predictionTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import { scoreActs } from './score-acts.js';

const createActs = (...intents) =>
  intents.map((intent) => ({ domain: 'boat', intent, slot: '', value: '' }));
const createTurn = (speaker, turnActs) => ({ speaker, text: '', acts: turnActs });
const gold = dialogTable.batches([
  {
    id: 'a',
    split: 'test',
    turns: [
      createTurn('user', createActs('Greet')),
      createTurn('system', createActs('ask')),
      createTurn('system', createActs('offer')),
      createTurn('user'),
      createTurn('user', createActs('bye', 'thank')),
    ],
  },
]);
const createPredictions = (rounds) =>
  predictionTable.batches([{ id: 'a', rounds: rounds.map((round) => ({ state: [], ...round })) }]);

it('scores acts by speaker, skips rounds without gold acts, and counts a missing round as incorrect', async () => {
  const rounds = [
    { userActs: createActs('greet'), systemActs: createActs('offer', 'bye', 'thank') },
    { userActs: createActs('ask') },
  ];
  expect(await scoreActs(gold, createPredictions(rounds))).toEqual({
    userActs: { rounds: 2, exact: 0.5, precision: 1, recall: 1 / 3, f1: 0.5 },
    systemActs: { rounds: 1, exact: 0, precision: 1 / 3, recall: 0.5, f1: 0.4 },
  });
});

it('rejects predictions without acts', async () => {
  await expect(scoreActs(gold, createPredictions([{}]))).rejects.toThrow('--acts');
});
