import { concatSources, InputError, predictionTable } from '@slotflow/core';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';

import { createFerryState, createGold, createPredictions } from './dialogs.fixture.js';
import { formatMetrics, PROTOCOL_NAMES, score } from './index.js';

const oslo = createFerryState({ to: 'Oslo' });
const kiel = createFerryState({ to: 'Kiel' });
const scoreStates = (gold, predicted, options) =>
  score(createGold(gold), createPredictions(predicted), options);

describe('rounds', () => {
  it('counts a missing round as incorrect, even if the gold state is empty', async () => {
    const metrics = await scoreStates({ a: [oslo, {}], b: [{}] }, { a: [oslo] });
    expect(metrics).toMatchObject({ correct: 1, rounds: 3, missingRounds: 2, missingDialogs: 1 });
  });

  it.each(PROTOCOL_NAMES)('assigns no credit to a missing round under %s', async (protocol) => {
    expect((await scoreStates({ a: [oslo, {}] }, { a: [oslo] }, { protocol })).jga).toBe(0.5);
  });

  it('preserves the indices of unlabelled rounds but excludes them from denominators', async () => {
    const metrics = await scoreStates(
      { a: [undefined, oslo], b: [undefined] },
      { a: [kiel, oslo] },
    );
    expect(metrics).toMatchObject({ jga: 1, rounds: 1, dialogs: 1, precision: 1 });
    expect(metrics).toMatchObject({ unlabelledRounds: 2, missingRounds: 0 });
    expect(metrics.byRound).toEqual([{ round: 2, jga: 1, correct: 1, rounds: 1 }]);
  });

  it('counts predictions with no matching gold', async () => {
    const metrics = await scoreStates({ a: [oslo] }, { a: [oslo, kiel, kiel], b: [kiel] });
    expect(metrics).toMatchObject({ jga: 1, extraRounds: 2, extraDialogs: 1 });
  });

  it.each([
    ['no id matches', { a: [oslo] }, { b: [oslo] }, /gold: "a" in test; predicted: "b"/],
    ['there are no predictions', { a: [oslo] }, {}, /predicted: none/],
    ['no round is labelled', { a: [undefined] }, { a: [oslo] }, /no labelled round/],
  ])('throws when %s', async (_, gold, predicted, message) => {
    const error = await scoreStates(gold, predicted).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  it('lists the protocols when given an unknown one', async () => {
    const scoring = scoreStates({ a: [oslo] }, { a: [oslo] }, { protocol: 'constructor' });
    await expect(scoring).rejects.toThrow(/one of strict, unspaced/);
  });

  it('stops when aborted', async () => {
    const signal = AbortSignal.abort(new Error('enough'));
    await expect(scoreStates({ a: [oslo] }, { a: [oslo] }, { signal })).rejects.toThrow('enough');
  });
});

describe('ids', () => {
  const twoSplits = concatSources([
    createGold({ a: [oslo] }, 'dev'),
    createGold({ a: [kiel] }, 'test'),
  ]);

  it('matches a prediction that has a split only to gold of that split', async () => {
    const metrics = await score(twoSplits, createPredictions({ a: [kiel] }, 'test'));
    expect(metrics).toMatchObject({ correct: 1, rounds: 2, missingDialogs: 1 });
  });

  it('rejects a prediction that matches gold in two splits', async () => {
    await expect(score(twoSplits, createPredictions({ a: [kiel] }))).rejects.toThrow(/one split/);
  });

  it('rejects two predictions for one dialog', async () => {
    const duplicatedPredictions = concatSources([
      createPredictions({ a: [kiel] }),
      createPredictions({ a: [oslo] }),
    ]);
    await expect(score(createGold({ a: [oslo] }), duplicatedPredictions)).rejects.toThrow(
      /more than once/,
    );
  });

  it('normalizes MultiWOZ dialog ids and no others', async () => {
    const gold = { 'SNG0001.json': [oslo], PMUL0002: [oslo], Call7: [oslo], 'b.json': [oslo] };
    const predicted = { sng0001: [oslo], 'pmul0002.json': [oslo], call7: [oslo], b: [oslo] };
    expect(await scoreStates(gold, predicted)).toMatchObject({ correct: 2, extraDialogs: 2 });
  });

  it('distinguishes two gold ids with the same normalized form', async () => {
    const gold = { SNG1: [oslo], sng1: [kiel] };
    expect(await scoreStates(gold, gold)).toMatchObject({ correct: 2 });
    expect(await scoreStates(gold, { sng1: [kiel] })).toMatchObject({
      correct: 1,
      missingDialogs: 1,
    });
  });
});

describe('slot names', () => {
  it('normalizes MultiWOZ slot names, and reports the gold spelling', async () => {
    const metrics = await scoreStates(
      { a: [{ hotel: { 'book day': 'x', 'hotel-bookstay': '2' }, taxi: { leaveAt: '9' } }] },
      { a: [{ hotel: { day: 'x', book_stay: '2' }, taxi: { leave: '9' } }] },
    );
    expect(metrics.jga).toBe(1);
    expect(metrics.bySlot.map(({ slot }) => slot)).toEqual([
      'book day',
      'hotel-bookstay',
      'leaveAt',
    ]);
  });

  it.each([
    [
      'in another domain',
      [createFerryState({ 'book day': 'x' })],
      [createFerryState({ day: 'x' })],
    ],
    ['that MultiWOZ lacks', [{ hotel: { room_size: 'x' } }], [{ hotel: { roomsize: 'x' } }]],
    [
      'that the gold uses together',
      [{ hotel: { day: 'x' } }, { hotel: { bookday: 'x' } }],
      [{ hotel: { bookday: 'x' } }, { hotel: { day: 'x' } }],
    ],
    [
      'that the tracker uses together',
      [{ hotel: { day: 'x' } }],
      [{ hotel: { day: 'x', bookday: 'x' } }],
    ],
    ['that differ in where the dot is', [{ 'a.b': { c: 'x' } }], [{ a: { 'b.c': 'x' } }]],
  ])('never merges slots %s', async (_, gold, predicted) => {
    expect((await scoreStates({ a: gold }, { a: predicted })).correct).toBe(0);
  });

  it.each(PROTOCOL_NAMES)(
    'treats __proto__ and constructor as ordinary names under %s',
    async (protocol) => {
      const createStatesJson = (value) =>
        `[{"__proto__": {"constructor": "__proto__", "__proto__": "${value}"}}]`;
      const createDialogs = (value) =>
        JSON.parse(
          `{"__proto__": ${createStatesJson('red')}, "constructor": ${createStatesJson(value)}}`,
        );
      const metrics = await scoreStates(createDialogs('red'), createDialogs('constructor'), {
        protocol,
      });
      expect(metrics).toMatchObject({ correct: 1, rounds: 2, precision: 0.75 });
      expect(JSON.parse(JSON.stringify(metrics))).toEqual(metrics);
    },
  );

  it('assigns no extra credit to a slot that is listed twice', async () => {
    const state = ['Oslo', 'Kiel'].map((to) => ({ domain: 'ferry', slot: 'to', values: [to] }));
    const duplicatedPredictions = predictionTable.batches([{ id: 'a', rounds: [{ state }] }]);
    expect((await score(createGold({ a: [oslo] }), duplicatedPredictions)).correct).toBe(0);
  });
});

describe('analysis', () => {
  const cab = { cab: { seats: '2' } };
  const gold = {
    a: [
      createFerryState({ to: 'Oslo', day: 'Friday' }),
      { ...createFerryState({ to: 'Oslo', day: 'Sunday' }), ...cab },
    ],
  };
  const predicted = { a: [kiel, { ...createFerryState({ to: 'Kiel', deck: '3' }), ...cab }] };

  it('counts a wrong value against both precision and recall', async () => {
    const { precision, recall, f1 } = await scoreStates(gold, predicted);
    expect([precision, recall, f1]).toEqual([1 / 4, 1 / 5, 2 / 9]);
  });

  it('marks an error as inherited only if the gold and predicted values are unchanged', async () => {
    expect((await scoreStates(gold, predicted)).errors).toEqual({
      missed: { new: 2, inherited: 0 },
      spurious: { new: 1, inherited: 0 },
      wrongValue: { new: 1, inherited: 1 },
    });
  });

  it('scores a domain over the rounds in which it is set', async () => {
    expect((await scoreStates(gold, predicted)).byDomain).toMatchObject([
      { domain: 'cab', jga: 1, rounds: 1, f1: 1 },
      { domain: 'ferry', jga: 0, rounds: 2, missed: 2, spurious: 1, wrongValue: 2 },
    ]);
  });

  it('splits gold values into seen and unseen only if the seen option is set', async () => {
    const isSeenValue = ({ domain }, value) => domain === 'cab' || value === 'Friday';
    expect(await scoreStates(gold, predicted, { seen: isSeenValue })).toMatchObject({
      seen: { values: 2, correct: 1, accuracy: 0.5 },
      unseen: { values: 3, correct: 0 },
    });
    expect(await scoreStates(gold, predicted)).not.toHaveProperty('seen');
  });

  it('separately scores the rounds whose gold domains all occur in train', async () => {
    const cab = { cab: { to: 'Pier' } };
    const states = { a: [oslo, oslo, { ...oslo, ...cab }] };
    const predictedStates = { a: [oslo, { ...oslo, ...cab }, oslo] };
    const scoreWithDomains = (...domains) =>
      scoreStates(states, predictedStates, { trainDomains: new Set(domains) });
    const metrics = await scoreWithDomains('ferry');
    expect(metrics).toMatchObject({ correct: 1, rounds: 3, seenDomains: { jga: 0.5, rounds: 2 } });
    expect(formatMetrics(metrics)).toContain(
      'Train lacks a domain of 1 round. JGA is 50.00 on the other 2.',
    );
    expect(await scoreWithDomains('ferry', 'cab')).not.toHaveProperty('seenDomains');
  });

  it('computes the interval over 100 dialogs, not their 1,000 rounds, independently of order', async () => {
    const ids = Array.from({ length: 100 }, (_, i) => i);
    const createDialogs = (order, getState) =>
      Object.fromEntries(order.map((i) => [`d${i}`, Array(10).fill(getState(i))]));
    const halfCorrect = createDialogs(ids, (i) => (i % 2 ? oslo : kiel));
    const { interval } = await scoreStates(
      createDialogs(ids, () => oslo),
      halfCorrect,
    );
    expect(interval[0]).toBeCloseTo(0.402, 1.5);
    expect(interval[1]).toBeCloseTo(0.598, 1.5);
    expect(
      (
        await scoreStates(
          createDialogs(ids.toReversed(), () => oslo),
          halfCorrect,
        )
      ).interval,
    ).toEqual(interval);
  });
});

describe('the interval', () => {
  it.each([
    [4, 4, [0.398, 1]],
    [0, 4, [0, 0.602]],
    [7, 10, [0.348, 0.933]],
    [100, 100, [0.964, 1]],
  ])('of %i correct dialogs in %i is the exact binomial one', async (correct, count, expected) => {
    const createDialogs = (getState) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [i, Array(5).fill(getState(i))]));
    const { interval } = await scoreStates(
      createDialogs(() => oslo),
      createDialogs((i) => (i < correct ? oslo : kiel)),
    );
    expect(interval).toEqual(expected.map((bound) => expect.closeTo(bound, 1.3)));
  });
});

describe('the baseline', () => {
  const gold = { a: [{}, {}, oslo, kiel], b: [createFerryState({ to: 'dontcare' })] };

  it.each(PROTOCOL_NAMES)('is the score of empty predictions under %s', async (protocol) => {
    const empty = await scoreStates(gold, { a: [{}, {}, {}, {}], b: [{}] }, { protocol });
    expect((await scoreStates(gold, gold, { protocol })).emptyBaseline).toBe(empty.jga);
    expect(empty.nonEmpty.jga).toBe(0);
  });

  it('is printed with the JGA of the non-empty rounds', async () => {
    const text = formatMetrics(await scoreStates(gold, { a: [{}, oslo, oslo, {}] }));
    expect(text).toContain('Predicting nothing scores 40.00. JGA is 33.33 on 3 non-empty rounds.');
    expect(text).toContain('not significantly better than predicting nothing');
  });
});

it('also scores without the duplicates, under either spelling of their ids', async () => {
  const scoreWithoutDuplicates = (...ids) =>
    scoreStates(
      { 'SNG01.json': [oslo, oslo], b: [oslo, oslo] },
      { sng01: [oslo, oslo], b: [oslo, kiel] },
      { duplicateIds: new Set(ids) },
    );
  expect(await scoreWithoutDuplicates('sng01')).toMatchObject({
    jga: 0.75,
    duplicateDialogs: 1,
    withoutDuplicates: { jga: 0.5, correct: 1, rounds: 2 },
  });
  expect(formatMetrics(await scoreWithoutDuplicates('sng01', 'b'))).toContain(
    'No held-out dialog remains',
  );
  expect(await scoreWithoutDuplicates('c')).not.toHaveProperty('duplicateDialogs');
});

it.each([
  ['book day', 'bookday', 1],
  ['leaveAt', 'leave', 1],
  ['book day', 'day', 0],
  ['day', 'bookday', 0],
])('scores the gold slot %j against %j as %i under mwzeval', async (goldSlot, slot, expected) => {
  const { jga, caveats = [] } = await scoreStates(
    { a: [{ train: { [goldSlot]: 'monday' } }] },
    { a: [{ train: { [slot]: 'monday' } }] },
    { protocol: 'mwzeval' },
  );
  expect([jga, caveats.length]).toEqual([expected, 1 - expected]);
});

describe('for any states', () => {
  const value = fc.oneof(
    fc.constantFrom('two', '2', 'the pier', 'pier', '7 pm', 'dontcare', 'none'),
    fc.string({ unit: 'grapheme', minLength: 1 }),
  );
  const values = fc.array(value, { minLength: 1, maxLength: 3 });
  const slots = fc.dictionary(fc.constantFrom('area', 'day', 'bookday', 'name', 'x'), values);
  const states = fc.array(fc.dictionary(fc.constantFrom('hotel', 'ferry'), slots), {
    minLength: 1,
    maxLength: 3,
  });
  const runs = { seed: 1, numRuns: 60 };

  it.each(['strict', 'unspaced', 'edc'])('gold scores 100 against itself under %s', (protocol) =>
    fc.assert(
      fc.asyncProperty(states, async (a) => {
        expect((await scoreStates({ a }, { a }, { protocol })).jga).toBe(1);
      }),
      runs,
    ),
  );

  it.each(PROTOCOL_NAMES)('an incorrect alternative never raises the score under %s', (protocol) =>
    fc.assert(
      fc.asyncProperty(values, value, async (gold, predictedValue) => {
        const computeJga = async (name) =>
          (
            await scoreStates(
              { a: [{ hotel: { name: gold } }] },
              { a: [{ hotel: { name } }] },
              { protocol },
            )
          ).jga;
        const wrong = '§§§§§§§§ qqqqqqqq';
        const limit = await computeJga(wrong);
        expect(await computeJga([gold[0], wrong, predictedValue])).toBeLessThanOrEqual(limit);
        expect(await computeJga([wrong, ...gold])).toBeLessThanOrEqual(limit);
      }),
      { ...runs, numRuns: 20 },
    ),
  );
});
