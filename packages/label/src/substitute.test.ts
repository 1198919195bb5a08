import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  collectRows,
  createDialogs,
  createSystemTurn,
  createUserTurn,
  fitTestOntology,
} from './dialogs.fixture.js';
import { substituteValues } from './substitute.js';

const NAMES = ['amber owl', 'the tin kettle', 'blue heron', 'old mill house'];
const AREAS = ['east', 'up north', 'riverside'];
const fitted = await fitTestOntology({
  'inn.name': NAMES,
  'inn.area': [...AREAS, 'dontcare'],
  'inn.pets': ['yes', 'no', 'cats only'],
  'inn.city': ['北京', '哈尔滨'],
  'bus.from': ['ash', 'birch', 'cedar'],
  'bus.to': ['ash', 'birch', 'cedar'],
  'bus.time': ['7 pm', '9 am'],
});
const ontology = { ...fitted, slots: fitted.slots.map((slot) => ({ ...slot, verbatim: false })) };

function substituteDialogs(dialogs, { epoch, size, ...options } = {}) {
  const source = dialogTable.batches(dialogs, size);
  const stage = substituteValues(source, { ontology, chance: 1, seed: 1, ...options });
  return collectRows(dialogTable, stage.open({ epoch }));
}

/** Copies the turns under many dialog ids, each of which seeds a different sample. */
const createCopies = (...turns) => createDialogs(...Array(60).fill(turns));
const getValues = ({ state }) => state.map(({ values }) => values[0]);
const createSpan = (slot, start, end) => ({ domain: 'inn', slot, start, end });
const createAct = (slot, value) => ({ domain: 'inn', intent: 'offer', slot, value });

const booking = createCopies(
  {
    ...createSystemTurn('🍕 Try Amber Owl, east side'),
    acts: [createAct('name', 'Amber Owl'), createAct('', '')],
  },
  {
    ...createUserTurn('amber owl in the EAST today', {
      'inn.name': 'amber owl',
      'inn.area': 'east',
    }),
    spans: [createSpan('name', 0, 9), createSpan('area', 17, 21), createSpan('day', 22, 27)],
  },
  { speaker: 'user', text: 'east, yes' },
);

it('replaces a value consistently in text, states, acts and spans', async () => {
  const changed = await substituteDialogs(booking);
  const expectEqualIgnoringCase = (a, b) => expect(a.toLowerCase()).toBe(b.toLowerCase());
  for (const { turns } of changed) {
    const [offer, reply, unlabelled] = turns;
    const [name, area] = getValues(reply);
    expectEqualIgnoringCase(offer.text, `🍕 Try ${name}, ${area} side`);
    expectEqualIgnoringCase(reply.text, `${name} in the ${area} today`);
    expectEqualIgnoringCase(offer.acts.map(({ value }) => value).join(), `${name},`);
    expectEqualIgnoringCase(
      reply.spans.map((s) => reply.text.slice(s.start, s.end)).join(),
      `${name},${area},today`,
    );
    expect(unlabelled).toEqual({ speaker: 'user', text: `${area}, yes` });
  }
  expect(changed.filter(({ turns }) => getValues(turns[1])[1] !== 'east')).not.toEqual([]);
});

it('uses known values for a closed slot, and also synthetic names for an open slot', async () => {
  const sampledValues = (await substituteDialogs(booking)).map(({ turns }) => getValues(turns[1]));
  expect(new Set(sampledValues.map(([, area]) => area))).toEqual(new Set(AREAS));
  expect(sampledValues.filter(([name]) => !NAMES.includes(name)).length).toBeGreaterThan(20);
});

it('remaps adjacent spans in text without spaces', async () => {
  const turn = { ...createUserTurn('去北京吧', { 'inn.city': '北京' }) };
  turn.spans = [createSpan('verb', 0, 1), createSpan('city', 1, 3), createSpan('mood', 3, 4)];
  const parts = (await substituteDialogs(createCopies(turn))).map(({ turns: [{ text, spans }] }) =>
    spans.map(({ start, end }) => text.slice(start, end)).join('|'),
  );
  expect(new Set(parts)).toEqual(new Set(['去|北京|吧', '去|哈尔滨|吧']));
});

it.each([
  ['dontcare', [createUserTurn('dontcare', { 'inn.area': 'dontcare' })]],
  [
    'yes and no',
    [createUserTurn('yes', { 'inn.pets': 'yes' }), createUserTurn('No', { 'inn.pets': 'No' })],
  ],
  [
    'a value that is not in the text',
    [createUserTurn('by the water', { 'inn.area': 'riverside' })],
  ],
  [
    'a value mentioned only later',
    [createUserTurn('there', { 'inn.area': 'east' }), createSystemTurn('east it is')],
  ],
  ['alternatives', [createUserTurn('east', { 'inn.area': ['east', 'eastern'] })]],
  ['a slot that train lacks', [createUserTurn('east', { 'zoo.gate': 'east' })]],
])('does not change %s', async (_, turns) => {
  expect(await substituteDialogs(createCopies(...turns))).toEqual(createCopies(...turns));
});

it('never makes two values of a dialog the same', async () => {
  const trip = createCopies(
    createUserTurn('ash to birch', { 'bus.from': 'ash', 'bus.to': 'birch' }),
  );
  for (const { turns } of await substituteDialogs(trip)) {
    const [from, to] = getValues(turns[0]);
    expect(from).not.toBe(to);
    expect(turns[0].text).toBe(`${from} to ${to}`);
  }
});

it('never leaves the old value in a state whose text has changed', async () => {
  const respaced = createCopies(
    createUserTurn('at 7 pm', { 'bus.time': '7 pm' }),
    createUserTurn('ok', { 'bus.time': '7pm' }),
  );
  for (const { turns } of await substituteDialogs(respaced)) {
    expect(getValues(turns[1])[0].replace(' ', '')).toBe(getValues(turns[0])[0].replace(' ', ''));
  }
});

it('rewrites an inflected mention, and samples no value that the text rejects', async () => {
  const refusal = createCopies(
    createUserTurn('not birch: cedar, as in cedars', { 'bus.to': 'cedar' }),
  );
  const texts = (await substituteDialogs(refusal)).map(({ turns }) => turns[0].text);
  expect(new Set(texts)).toEqual(new Set([refusal[0].turns[0].text, 'not birch: ash, as in ash']));
});

it('replaces an offered name that is absent from the states, in text and acts', async () => {
  const offer = { ...createSystemTurn('Blue Heron?'), acts: [createAct('name', 'Blue Heron')] };
  const offers = (await substituteDialogs(createCopies(offer, createUserTurn('No')))).map(
    ({ turns }) => turns[0],
  );
  for (const { text, acts } of offers) expect(text).toBe(`${acts[0].value}?`);
  expect(new Set(offers.map(({ text }) => text)).size).toBeGreaterThan(20);
});

it('always replaces a name that occurs only in acts', async () => {
  const offer = { ...createSystemTurn('Green Door?'), acts: [createAct('name', 'Green Door')] };
  const changed = await substituteDialogs(createCopies(offer, createUserTurn('No')), {
    chance: 0.01,
  });
  for (const { turns } of changed) {
    expect(turns[0].text).not.toBe(offer.text);
    expect(turns[0].text).toBe(`${turns[0].acts[0].value}?`);
  }
});

it('generates lexicon phrases of realistic length with realLengths', async () => {
  const lexicon = ['amber', 'tin', 'old', 'blue'];
  const changed = await substituteDialogs(booking, { lexicon, realLengths: true });
  const lengths = changed.map(({ turns }) => getValues(turns[1])[0].split(' ').length);
  expect(new Set(lengths)).toEqual(new Set([1, 2, 3, 4, 5]));
});

it('generates synthetic values and lookalikes for a verbatim closed slot', async () => {
  const changed = await substituteDialogs(
    createCopies(createUserTurn('to cedar', { 'bus.to': 'cedar' })),
    {
      ontology: fitted,
    },
  );
  const values = changed.map(({ turns }) => getValues(turns[0])[0]);
  const synthetic = values.filter((value) => !['ash', 'birch', 'cedar'].includes(value));
  expect(synthetic.length).toBeGreaterThan(10);
  expect(synthetic.some((value) => /^(ash|bir|ced)/.test(value))).toBe(true);
});

it('replaces approximately the configured fraction of values', async () => {
  const countReplaced = async (probability) =>
    (await substituteDialogs(booking, { chance: probability })).filter(
      ({ turns }) => getValues(turns[1])[0] !== 'amber owl',
    ).length;
  expect(await countReplaced(0)).toBe(0);
  expect(Math.abs((await countReplaced(0.5)) - 30)).toBeLessThan(12);
});

it('depends only on the seed, the epoch and the dialog id', async () => {
  const first = await substituteDialogs(booking, { epoch: 1 });
  expect(await substituteDialogs(booking.toReversed(), { epoch: 1, size: 7 })).toEqual(
    first.toReversed(),
  );
  expect(await substituteDialogs(booking, { epoch: 2 })).not.toEqual(first);
  expect(await substituteDialogs(booking, { epoch: 1, seed: 2 })).not.toEqual(first);
});
