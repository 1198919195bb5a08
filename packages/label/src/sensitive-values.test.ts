import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  createDialogs,
  createSystemTurn,
  createUserTurn,
  fitTestOntology,
} from './dialogs.fixture.js';
import { fitOntology } from './fit-ontology.js';
import { storedOntologySchema } from './migrate-ontology.js';
import { createOntologyMatcher } from './ontology-tagger.js';

const repeatItems = (values) => [...values, ...values, ...values];
const findValues = (ontology, text) =>
  createOntologyMatcher(ontology)(text).map(({ value }) => value);

it.each([
  ['a.to', ['ilsa.voss@x.example', 'ilsa.orne@x.example'], /ilsa|voss|orne|example/],
  ['a.item', ['ZK-48121', 'ZK-90417'], /zk|48121/i],
  ['a.reach', ['020 7946 0018', '020 7946 0771'], /7946/],
  ['a.lastName', ['Voss', 'Orne'], /voss|orne/i],
  ['booking.name', ['Ilsa Voss', 'Tam Orne'], /ilsa|orne/i],
  ['order.number', ['4812', '9041'], /4812/],
])('stores no value of %s, even one in several dialogs', async (slot, values, leak) => {
  const ontology = await fitTestOntology({ [slot]: repeatItems(values) });
  expect(ontology.slots[0]).toMatchObject({ sensitive: true, values: [] });
  expect(JSON.stringify(ontology)).not.toMatch(leak);
});

it('infers a slot of names from the question that it answers', async () => {
  const createTurns = (name) => [
    createSystemTurn('And your name, please?'),
    createUserTurn(name, { 'a.who': name }),
  ];
  const dialogs = createDialogs(...repeatItems(['Ilsa', 'Tam']).map(createTurns));
  expect(JSON.stringify(await fitOntology(dialogTable.batches(dialogs)))).not.toMatch(/ilsa/i);
});

it('stores no word of an identifier that is in no slot', async () => {
  const turns = [
    createUserTurn('large, and send it to ilsa.voss@x.example', { 'a.size': 'large' }),
  ];
  const { words } = await fitOntology(dialogTable.batches(createDialogs(turns, turns, turns)));
  expect(words).toContain('send');
  expect(words).not.toContain('voss');
});

it('keeps the names of places, and follows label.sensitive', async () => {
  const values = { 'hotel.name': ['Gull Inn'], 'a.name': ['Basic'], 'a.word': ['swordfish'] };
  const { slots } = await fitTestOntology(values, {
    sensitive: { 'a.name': false, 'a.word': true },
  });
  expect(slots.map((slot) => slot.values.length)).toEqual([1, 0, 1]);
});

it('matches no word by its stem alone', async () => {
  const ontology = await fitTestOntology({
    'a.country': repeatItems(['Slovakia', 'Chad', 'Guinea']),
  });
  expect(findValues(ontology, 'Slovakian Chadwick Guiness')).toEqual([]);
});

it('applies a suffix rule to other values once three values attest it', async () => {
  const createTurns = (value) => [createUserTurn(`ein ${value}es Haus`, { 'a.color': value })];
  const fitTestOntology = (...values) =>
    fitOntology(
      dialogTable.batches(
        createDialogs(...values.map(createTurns), [createUserTurn('', { 'a.color': 'weiss' })]),
      ),
    );
  const text = 'gelbes weisses weisswurst';
  expect(findValues(await fitTestOntology('gelb', 'blau'), text)).toEqual(['gelb']);
  expect(findValues(await fitTestOntology('gelb', 'blau', 'grau'), text)).toEqual([
    'gelb',
    'weiss',
  ]);
});

it('infers sensitive slots and attested inflections for a stored ontology that lacks them', () => {
  const createSlot = (slot, value) => ({
    domain: 'a',
    slot,
    type: slot,
    open: false,
    values: [[value, 2]],
  });
  const ontology = storedOntologySchema.parse({
    types: ['color', 'to'],
    slots: [createSlot('color', 'gelb'), createSlot('to', 'ilsa@x.example')],
    words: ['ein', 'gelbes'],
  });
  expect(ontology.slots.map(({ sensitive }) => sensitive)).toEqual([false, true]);
  expect(findValues(ontology, 'gelbes gelbsucht')).toEqual(['gelb']);
});
