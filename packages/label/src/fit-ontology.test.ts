import { dialogTable, formatSlotLabel, InputError } from '@slotflow/core';
import { describe, expect, it } from 'vitest';

import { createDialogs, createUserTurn, fitTestOntology } from './dialogs.fixture.js';
import { fitOntology } from './fit-ontology.js';
import { createSeenInTrainPredicate, ontologySchema } from './ontology.js';

const fitTestDialogs = (dialogs) => fitOntology(dialogTable.batches(dialogs));
const indexBySlot = ({ slots }, field) =>
  Object.fromEntries(slots.map((s) => [formatSlotLabel(s), s[field]]));
const inferTypes = async (...args) => indexBySlot(await fitTestOntology(...args), 'type');
const NAMES = ['amber owl', 'the tin kettle', 'blue heron', 'old mill house'];

const train = createDialogs(
  [
    createUserTurn('East please', { 'inn.area': 'East' }),
    createUserTurn('yes', { 'inn.area': 'East' }),
  ],
  [createUserTurn('the east', { 'inn.area': 'east' })],
  [createUserTurn('East or west', { 'inn.area': ['East', 'west'] })],
);

it('counts each value once per dialog, under its most frequent spelling', async () => {
  const ontology = await fitTestDialogs(train);
  expect(indexBySlot(ontology, 'values')['inn.area']).toEqual([
    ['East', 3],
    ['west', 1],
  ]);
  const seen = createSeenInTrainPredicate(ontology);
  expect(seen({ domain: 'inn', slot: 'area' }, ' EAST')).toBe(true);
  expect(seen({ domain: 'inn', slot: 'area' }, 'north')).toBe(false);
  expect(seen({ domain: 'bus', slot: 'area' }, 'east')).toBe(false);
});

it.each(['dev', 'test'])('learns no slot, value or word from %s', async (split) => {
  const turns = [createUserTurn('zebra quay', { 'inn.area': 'quay', 'zoo.animal': 'zebra' })];
  expect(await fitTestDialogs([{ id: 'x', split, turns }, ...train])).toEqual(
    await fitTestDialogs(train),
  );
});

it('does not depend on the order of dialogs', async () => {
  expect(await fitTestDialogs(train.toReversed())).toEqual(await fitTestDialogs(train));
});

it('round-trips through JSON with Object.prototype property names', async () => {
  const ontology = await fitTestOntology({ '__proto__.constructor': ['toString', '__proto__'] });
  expect(ontology.types).toEqual(['constructor']);
  expect(ontology.slots[0].values).toHaveLength(2);
  expect(ontologySchema.parse(JSON.parse(JSON.stringify(ontology)))).toEqual(ontology);
});

describe('value types', () => {
  it('are SVT-DST’s for its slots, whatever their values', async () => {
    const published = {
      location: ['hotel.name', 'taxi.departure', 'train.destination'],
      area: ['hotel.area'],
      day: ['train.day', 'hotel.book day'],
      type: ['attraction.type'],
      food: ['restaurant.food'],
      number: ['hotel.book stay', 'train.bookpeople', 'hotel.stars'],
      time: ['taxi.arriveBy', 'train.leave_at', 'restaurant.book time'],
      adjective: ['hotel.pricerange'],
      bool: ['hotel.parking', 'hotel.internet'],
    };
    const pairs = Object.entries(published).flatMap(([type, all]) => all.map((s) => [s, type]));
    const values = Object.fromEntries(pairs.map(([slot]) => [slot, ['same']]));
    expect(await inferTypes(values)).toEqual(Object.fromEntries(pairs));
  });

  it('are shared in other schemas by slots whose values overlap', async () => {
    const types = await inferTypes({
      'bus.from': ['ash', 'birch', 'cedar'],
      'bus.to': ['birch', 'cedar', 'elm'],
      'cab.to': ['ash', 'dock', 'pier', 'gate', 'dontcare'],
      'bus.seat': ['aisle', 'dontcare'],
      'bus.pets': ['yes', 'no', 'dontcare'],
      'cab.shared': ['True'],
    });
    expect(types['bus.to']).toBe(types['bus.from']);
    expect([types['bus.pets'], types['cab.shared']]).toEqual(['bool', 'bool']);
    expect(new Set(Object.values(types)).size).toBe(4);
  });

  it('differ for slots of one name whose values do not overlap', async () => {
    const types = await inferTypes({ 'bus.kind': ['night'], 'inn.kind': ['barn'] });
    expect(types['bus.kind']).not.toBe(types['inn.kind']);
  });

  it('can be overridden', async () => {
    const slots = { 'bus.from': ['ash'], 'bus.to': ['ash'] };
    const ontology = await fitTestOntology(slots, { types: { 'bus.to': 'goal' } });
    expect(indexBySlot(ontology, 'type')).toEqual({ 'bus.from': 'from', 'bus.to': 'goal' });
    expect(ontology.types).toEqual(['from', 'goal']);
  });
});

describe('open slots', () => {
  it('contain names, not numbers, booleans or a few single words', async () => {
    const ontology = await fitTestOntology({
      'inn.name': NAMES,
      'inn.host': [...'abcdefghijklmnopqrstuvwxyz'].map((letter) => `${letter}ora`),
      'inn.time': Array.from({ length: 30 }, (_, minute) => `7:${10 + minute} pm`),
      'inn.area': ['east', 'west', 'north', 'south'],
      'inn.pets': ['yes', 'no'],
    });
    const open = ontology.slots.filter((slot) => slot.open).map(formatSlotLabel);
    expect(open).toEqual(['inn.host', 'inn.name']);
  });

  it('require values that occur in the text', async () => {
    const unmentioned = createDialogs(
      ...NAMES.map((name) => [createUserTurn('that one', { 'inn.name': name })]),
    );
    expect(indexBySlot(await fitTestDialogs(unmentioned), 'open')).toEqual({ 'inn.name': false });
  });

  it('can be overridden either way', async () => {
    const open = { 'inn.name': false, 'inn.area': true };
    const ontology = await fitTestOntology({ 'inn.name': NAMES, 'inn.area': ['east'] }, { open });
    expect(indexBySlot(ontology, 'open')).toEqual(open);
  });
});

it.each([{ types: { 'inn.arae': 'x' } }, { open: { 'inn.arae': true } }])(
  'rejects the override %j, and lists the slots',
  async (settings) => {
    const fitting = fitTestOntology({ 'inn.area': ['east'] }, settings);
    await expect(fitting).rejects.toThrow(InputError);
    await expect(fitting).rejects.toThrow(/"inn\.arae".*inn\.area/);
  },
);
