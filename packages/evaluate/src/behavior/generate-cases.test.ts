import { dialogSchema, getRounds, stateToTree, stateTreeSchema } from '@slotflow/core';
import { expect, test } from 'vitest';

import { checkGeneratedCases } from './check-behavior.js';
import { generateCases } from './generate-cases.js';
import { createSlotPhrases } from './slot-phrase.js';

const createSlot = (slot, values, properties = {}) => ({
  domain: 'ferry',
  slot,
  type: slot,
  open: false,
  values: values.map((value) => [value, 1]),
  ...properties,
});
const ENGLISH_WORDS = ['the', 'you', 'please', 'price', 'range', 'leave'];
const createOntology = (slots, words = ENGLISH_WORDS) => ({ types: [], slots, words });
const PORT = createSlot('port', ['Mallaig', 'Ullapool', 'dontcare']);
const ONTOLOGY = createOntology([
  PORT,
  createSlot('num_people', ['2', '3']),
  createSlot('time', ['09:00', '6 pm']),
  createSlot('ship', ['Blue Heron'], { open: true }),
  createSlot('has_car', ['True', 'False']),
  createSlot('email', [], { open: true, sensitive: true, format: 'email' }),
  createSlot('passengerName', [], { open: true, sensitive: true }),
  createSlot('secret', [], { open: true, sensitive: true }),
]);
const OPTIONS = { seed: 1, casesPerKind: 30 };

const getKind = ({ id }) => id.replace(/-\d+$/, '');
const listKinds = (cases) => [...new Set(cases.map(getKind))];
const listLastTurns = (kind, ontology = ONTOLOGY) =>
  generateCases(ontology, OPTIONS)
    .filter((dialog) => getKind(dialog) === kind)
    .map(({ turns }) => turns.at(-1));
const listSlots = (turns) => new Set(turns.flatMap(({ state }) => state.map(({ slot }) => slot)));

test('generates distinct cases of every kind from the seed alone', () => {
  const cases = generateCases(ONTOLOGY, OPTIONS);
  expect(listKinds(cases)).toHaveLength(13);
  expect(generateCases(ONTOLOGY, OPTIONS)).toEqual(cases);
  expect(generateCases(ONTOLOGY, { ...OPTIONS, seed: 2 })).not.toEqual(cases);
  const keys = cases.map((dialog) => JSON.stringify([getKind(dialog), dialog.turns]));
  expect(new Set(keys).size).toBe(cases.length);
  for (const { text } of cases.flatMap(({ turns }) => turns))
    expect(text).not.toMatch(/undefined|[{}_]/);
});

test.each(['plain', 'unseen-value', 'boundary', 'letter-case', 'correction'])(
  'a %s case expects the value in its last utterance',
  (kind) => {
    for (const { text, state } of listLastTurns(kind)) {
      const value = state[0].values[0];
      const expectedText = { True: 'yes', False: 'no' }[value] ?? value;
      expect(text.toLowerCase()).toContain(expectedText.toLowerCase());
    }
  },
);

test.each(['stalling', 'off-topic', 'mention', 'negation', 'retraction', 'restart'])(
  'a %s case expects no value',
  (kind) => {
    expect(listLastTurns(kind)).toHaveLength(30);
    expect(listSlots(listLastTurns(kind)).size).toBe(0);
  },
);

test('generates unseen values and dontcare only for the slots that allow them', () => {
  const turns = listLastTurns('unseen-value');
  expect(listSlots(turns)).toEqual(
    new Set(['num_people', 'time', 'ship', 'email', 'passengerName']),
  );
  const listedValues = ONTOLOGY.slots.flatMap(({ values }) => values.map(([value]) => value));
  for (const { state } of turns) expect(listedValues).not.toContain(state[0].values[0]);
  expect(listSlots(listLastTurns('dontcare'))).toEqual(new Set(['port']));
});

test('a misspelt value of a closed slot expects the listed value', () => {
  const turns = listLastTurns('typo', createOntology([createSlot('port', ['Tobermory'])]));
  expect(turns.length).toBeGreaterThan(5);
  for (const { text, state } of turns) {
    expect(text).not.toContain('Tobermory');
    expect(state[0].values).toEqual(['Tobermory']);
  }
});

test('phrases slot identifiers as nouns', () => {
  const slots = [
    createSlot('pricerange', ['low']),
    createSlot('leaveAt', ['09:00']),
    createSlot('nights', ['2']),
    createSlot('day', ['Monday']),
    createSlot('book_people', ['1']),
    createSlot('people', ['1'], { domain: 'Hotels' }),
    createSlot('day', ['Monday'], { domain: 'Hotels' }),
  ];
  expect(createSlotPhrases(createOntology(slots), true)).toEqual([
    'price range',
    '"leave at" time',
    'number of nights',
    'ferry day',
    'number of people for the ferry',
    'number of people for the hotels',
    'hotels day',
  ]);
});

const predictEmptyStates = async (dialogs) =>
  dialogs.map((dialog) => ({
    id: dialog.id,
    rounds: getRounds(dialog).map(() => ({ state: [] })),
  }));

test.each([[['die', 'in', 'so', 'was', 'will']], [[...ENGLISH_WORDS, 'ich', 'möchte', 'ein']]])(
  'generates only language-neutral kinds for the words %j, and adds a note',
  async (words) => {
    const ontology = createOntology([PORT], words);
    const { byKind, notes } = await checkGeneratedCases(ontology, predictEmptyStates);
    expect(byKind.map(({ kind }) => kind)).toEqual(['plain', 'boundary', 'typo', 'letter-case']);
    expect(notes.join()).toContain('not English');
  },
);

test('a model that never sets a slot passes no retraction or restart', async () => {
  const { byKind } = await checkGeneratedCases(ONTOLOGY, predictEmptyStates);
  const passedKinds = byKind.filter(({ correct }) => correct > 0).map(({ kind }) => kind);
  expect(passedKinds).toEqual(['stalling', 'off-topic', 'mention', 'negation']);
});

test('has no accuracy for an ontology without slots', async () => {
  const result = await checkGeneratedCases(createOntology([]), predictEmptyStates);
  expect(result).toMatchObject({ cases: 0, accuracy: null });
});

test('extends only correctly predicted real prefixes, and reuses their questions', async () => {
  const states = {
    'For 2': { ferry: { num_people: '2' } },
    Mallaig: { ferry: { num_people: '2', port: 'Mallaig' } },
  };
  const createContext = (opening) =>
    dialogSchema.parse({
      id: opening,
      split: 'dev',
      turns: [
        { speaker: 'user', text: opening, state: states['For 2'] },
        { speaker: 'system', text: 'Where to?' },
        { speaker: 'user', text: 'Mallaig', state: states.Mallaig },
      ],
    });
  const predictStates = async (dialogs) =>
    dialogs.map((dialog) => ({
      id: dialog.id,
      rounds: getRounds(dialog).map(({ text }) => ({
        state: stateTreeSchema.parse(states[text] ?? { ferry: { port: 'wrong' } }),
      })),
    }));
  const contexts = [createContext('Mispredicted'), createContext('For 2')];
  const { failures } = await checkGeneratedCases(createOntology([PORT]), predictStates, {
    contexts,
  });
  const findFailure = (kind) => failures.find((failure) => failure.kind === kind);
  const toTree = (tree) => stateToTree(stateTreeSchema.parse(tree));
  for (const { history } of failures)
    expect(history.slice(0, 2).map(({ text }) => text)).toEqual(['For 2', 'Where to?']);
  expect(findFailure('stalling').expected).toEqual(toTree(states['For 2']));
  expect(findFailure('retraction').expected).toEqual(toTree(states['For 2']));
  expect(findFailure('restart').expected).toEqual(toTree({}));
  expect(findFailure('correction').expected.ferry).toEqual({ num_people: '2', port: 'Ullapool' });
});
