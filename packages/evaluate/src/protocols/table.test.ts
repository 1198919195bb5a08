import { describe, expect, it } from 'vitest';

import { createGold, createNativeGold, createPredictions } from '../dialogs.fixture.js';
import { score } from '../index.js';

const variants = new Map([
  ['cheap', ['low-cost']],
  ['hotel', ['inn']],
]);

/** Each case is `[slot, gold, predicted, isCorrect]`; null is unset. */
const CASES = {
  strict: [
    ['ferry.to', 'Malmö  Port', ' malmo\u0308\tport ', true],
    ['ferry.to', ['Oslo', 'Kiel'], 'kiel', true],
    ['ferry.to', 'Oslo', ['Oslo', 'Kiel'], false],
    ['ferry.to', 'dontcare', null, false],
    ['ferry.to', 'None', null, false],
    ['hotel.type', 'guest house', 'guesthouse', false],
    ['hotel.stay', '2', 'two', false],
  ],
  unspaced: [
    ['hotel.type', 'guest house', 'guesthouse', true],
    ['hotel.name', "Mo's Twelve Rooms", 'mo ’s 12 rooms', true],
    ['hotel.name', 'dock one nine', 'dock 19', true],
    ['hotel.name', 'stone', 'st1', false],
    ['hotel.stay', 'thirteen', '13', false],
    ['hotel.area', 'centre', 'center', false],
  ],
  edc: [
    ['train.leaveat', '10:45', '10:15', true],
    ['train.leaveat', '10:45', '11:15', false],
    ['train.leaveat', '19:00', '7pm', true],
    ['hotel.name', 'the ark', 'ark', true],
    ['hotel.name', 'arks', 'ark', false],
    ['hotel.area', 'centre', 'center', true],
    ['hotel.stay', '2', 'two', true],
    ['hotel.area', 'dontcare', "don't care", true],
    ['hotel.area', 'dontcare', null, false],
    ['hotel.area', null, 'not mentioned', true],
    ['hotel.area', ['north', 'east'], 'east', false],
    ['movie.time', '7 pm', '6 pm', false],
  ],
  trade: [
    ['hotel.type', 'guesthouse', 'guest house', true],
    ['hotel.type', 'guesthouse', 'guesthouse', false],
    ['hotel.internet', 'free', 'yes', true],
    ['hotel.parking', 'free', 'yes', false],
    ['hotel.book day', 'we', 'wednesday', true],
    ['attraction.type', 'gallery', null, false],
    ['attraction.type', 'gallery', 'none', false],
    ['hotel.area', null, 'none', true],
    ['hotel.area', ['north', 'east'], 'north', false],
    ['hotel.area', ['north', 'east'], 'north|east', true],
    ['hospital.department', 'x-ray', null, true],
  ],
  trippy: [
    ['hotel.name', "mo's inn", "mo ' s inn", true],
    ['hotel.pricerange', 'cheap', 'low - cost', true],
    ['hotel.pricerange', 'low-cost', 'cheap', false],
    ['hotel.type', 'hotel', 'inn', false],
    ['hotel.type', 'guesthouse', 'false', true],
    ['hotel.parking', 'free', 'yes', true],
    ['taxi.leave', '9.15', '09:15', false],
    ['taxi.leave', '21.15', '9:15 pm', true],
    ['hotel.name', 'the old mill', 'old mill', false],
    ['police.name', 'harbour', null, true],
  ],
  'multiwoz-2.2': [
    ['hotel.name', ['The Ark', 'ark'], 'ark', true],
    ['hotel.name', 'The Ark', 'the ark', false],
    ['hotel.area', ['north', 'east'], 'north', true],
    ['hotel.area', ['north', 'east'], 'east', false],
    ['hospital.department', 'x-ray', null, false],
  ],
  mwzeval: [
    ['hotel.name', 'the old mill house', 'Mill', true],
    ['hotel.name', 'salt and sea', 'salt&sea', true],
    ['hotel.name', 'old mill', 'old hill', false],
    ['hotel.type', 'guesthouse', 'guest house', true],
    ['restaurant.food', 'british', 'English', true],
    ['train.leaveat', '17:00', 'after 5 pm', true],
    ['train.leaveat', '12:30', '12:30 pm', false],
    ['train.arriveby', '09:30', '0930', true],
    ['hotel.area', 'dontcare', null, true],
    ['hotel.area', 'dontcare', 'dontcare', false],
    ['hotel.area', ['north', 'east'], 'east', false],
  ],
};

describe.each(Object.entries(CASES))('%s', (protocol, cases) => {
  it.each(cases)(
    '%s: gold %j, predicted %j, is correct: %s',
    async (name, gold, predicted, isCorrect) => {
      const [domain, slot] = name.split('.');
      const id = ['ferry', 'movie'].includes(domain) ? 'call-1' : 'SNG0001';
      const createDialogs = (value) => ({ [id]: [{ [domain]: { [slot]: value } }] });
      const metrics = await score(
        createGold(createDialogs(gold)),
        createPredictions(createDialogs(predicted)),
        {
          protocol,
          variants,
        },
      );
      expect(metrics.jga).toBe(Number(isCorrect));
    },
  );
});

it('adds a caveat when trippy has no variant list', async () => {
  const dialogs = { a: [{}] };
  const { caveats } = await score(createGold(dialogs), createPredictions(dialogs), {
    protocol: 'trippy',
  });
  expect(caveats).toEqual([expect.stringContaining('No variant list')]);
});

describe('sgd', () => {
  const ferries = { to: 'Port of Kiel', deck: 'upper' };
  const cabs = { seats: '2' };
  const createRound = (state, ...services) => ({
    speaker: 'user',
    text: 'Port of Kiel',
    state,
    acts: services.map((domain) => ({ domain, intent: 'INFORM' })),
    spans: [{ domain: 'Ferries_1', slot: 'to', start: 0, end: 12 }],
  });
  const scoreTurns = (turns, states) =>
    score(createNativeGold([{ id: 'a', split: 'dev', turns }]), createPredictions({ a: states }), {
      protocol: 'sgd',
    });

  it.each([
    [{ to: 'kiel, port of' }, 1],
    [{ to: 'Port Kiel' }, 0.86],
    [{ deck: 'Upper' }, 0],
    [{ cabin: 'yes' }, 0],
  ])('scores a frame with %j as %d', async (change, credit) => {
    const turns = [createRound({ Ferries_1: ferries }, 'Ferries_1')];
    expect((await scoreTurns(turns, [{ Ferries_1: { ...ferries, ...change } }])).jga).toBe(credit);
  });

  it('averages over the services in each round’s acts', async () => {
    const combinedState = { Ferries_1: ferries, Cabs_1: cabs };
    const turns = [
      createRound(combinedState, 'Ferries_1', 'Cabs_1'),
      createRound(combinedState, 'Cabs_1'),
    ];
    const metrics = await scoreTurns(turns, [{ Cabs_1: cabs }, { Cabs_1: cabs }]);
    expect(metrics).toMatchObject({
      jga: 2 / 3,
      frames: { credit: 2, units: 3 },
      correct: 1,
      rounds: 2,
    });
    expect(metrics).not.toHaveProperty('caveats');
  });

  it('scores a round jointly, with caveats, when the gold has no acts or spans', async () => {
    const turns = [{ speaker: 'user', text: '', state: { Ferries_1: ferries, Cabs_1: cabs } }];
    const metrics = await scoreTurns(turns, [
      { Ferries_1: { to: 'Port Kiel', deck: 'Upper' }, Cabs_1: cabs },
    ]);
    expect(metrics.jga).toBe(0.86);
    expect(metrics.caveats).toHaveLength(2);
  });
});
