import { stateToTree } from '@slotflow/core';
import { expect, it } from 'vitest';

import { addProbability, Beliefs } from './beliefs.js';

const [FROM, TO] = [0, 1];
const ontology = { slots: ['from', 'to'].map((slot) => ({ domain: 'ferry', slot })) };

/** Creates an update whose `keep` is the probability not assigned to a value or a slot copy. */
function createUpdate(slot, probabilities, slotCopies = []) {
  const values = new Map();
  for (const [value, probability] of Object.entries(probabilities))
    addProbability(values, value, probability);
  const assignedProbabilities = [
    ...Object.values(probabilities),
    ...slotCopies.map(([, probability]) => probability),
  ];
  const keep = assignedProbabilities.reduce((remainder, probability) => remainder - probability, 1);
  return { slot, keep, none: 0, values, slotCopies: new Map(slotCopies) };
}

function decodeAfterRounds(...rounds) {
  const beliefs = new Beliefs(ontology);
  for (const round of rounds) beliefs.update(round);
  const { state, confidence } = beliefs.decodeRound();
  return { ...stateToTree(state).ferry, confidence };
}

it('copies slot values from before the round, so two slots can swap values', () => {
  const firstRound = [createUpdate(FROM, { Ash: 1 }), createUpdate(TO, { Elm: 1 })];
  const swapRound = [createUpdate(FROM, {}, [[TO, 1]]), createUpdate(TO, {}, [[FROM, 1]])];
  expect(decodeAfterRounds(firstRound, swapRound)).toEqual({
    from: 'Elm',
    to: 'Ash',
    confidence: 1,
  });
});

it('copies a value that has a low probability in the source slot', () => {
  const rounds = [
    [createUpdate(FROM, { Ash: 0.15, Elm: 0.05 })],
    [createUpdate(TO, {}, [[FROM, 1]])],
  ];
  expect(decodeAfterRounds(...rounds)).toEqual({
    to: 'Ash',
    confidence: expect.closeTo(0.8 * 0.75),
  });
});

it('keeps the previous value when the source slot is unset', () => {
  const rounds = [[createUpdate(TO, { Elm: 1 })], [createUpdate(TO, {}, [[FROM, 1]])]];
  expect(decodeAfterRounds(...rounds)).toEqual({ to: 'Elm', confidence: 1 });
});

it('lists a slot with a close runner-up as unsure, and calibrates only the whole state', () => {
  const values = new Map();
  addProbability(values, 'north', 0.6);
  addProbability(values, 'south', 0.3);
  const slots = [{ domain: 'inn', slot: 'area' }];
  const beliefs = new Beliefs({ slots }, { slope: 1, intercept: Math.log(2) });
  beliefs.update([{ slot: 0, keep: 0.1, none: 0, values }]);
  const { confidence, unsure } = beliefs.decodeRound();
  expect(confidence).toBeCloseTo(0.75);
  expect(unsure[0].candidates).toEqual([
    { value: 'north', confidence: expect.closeTo(0.6) },
    { value: 'south', confidence: expect.closeTo(0.3) },
    { value: null, confidence: expect.closeTo(0.1) },
  ]);
});
