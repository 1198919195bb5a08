import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  createDialogs,
  createSystemTurn,
  createUserTurn,
  fitTestOntology,
} from './dialogs.fixture.js';
import { labelDialogs } from './label-dialogs.js';
import { measureValueCoverage, scoreMentions } from './score-labels.js';

const ontology = await fitTestOntology({ 'inn.name': ['Fox'], 'inn.area': ['east', 'west'] });
const first = { 'inn.name': 'Red Fox', 'inn.area': 'east', 'inn.wifi': 'yes' };
const turns = [
  createUserTurn('Red Fox, east', first),
  createSystemTurn('Not in the east'),
  createUserTurn('The other side', { ...first, 'inn.area': 'west' }),
  createSystemTurn('West it is'),
];
const labelTestDialogs = (...lists) =>
  labelDialogs(dialogTable.batches(createDialogs(...lists)), { ontology });

it('counts a value once, as found only if mentioned by the round that sets it', async () => {
  expect(await measureValueCoverage(labelTestDialogs(turns))).toEqual({ values: 3, found: 1 });
});

it('scores exact spans by type against the states’ values', async () => {
  const { states, spans } = await scoreMentions(labelTestDialogs(turns), ontology);
  expect(spans).toBeUndefined();
  expect(states).toMatchObject({
    f1: 0.75,
    byType: [
      { type: 'area', precision: 1, recall: 1, expected: 3 },
      { type: 'location', f1: 0, expected: 1, found: 1 },
    ],
  });
});

it('scores against the corpus’s spans, where an utterance has a list of them', async () => {
  const createSpan = (slot, start, end) => ({ domain: 'inn', slot, start, end });
  const marked = turns
    .with(0, { ...turns[0], spans: [createSpan('area', 9, 13), createSpan('other', 0, 3)] })
    .with(1, { ...turns[1], spans: [] });
  const { spans } = await scoreMentions(labelTestDialogs(marked), ontology);
  expect(spans).toMatchObject({ expected: 1, found: 3, right: 1, recall: 1, f1: 0.5 });
});
