import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import {
  collectRows,
  createDialogs,
  createSystemTurn,
  createUserTurn,
  fitTestOntology,
} from './dialogs.fixture.js';
import { labelDialogs, substituteAndLabel } from './label-dialogs.js';
import { labelledTable } from './labelled-dialog.js';
import { createWeakLabeller } from './weak-labels.js';

const ontology = await fitTestOntology(
  { 'inn.name': ['Red Fox', 'Old Mill'], 'inn.area': ['east', 'west'] },
  { open: { 'inn.name': true } },
);
const [offers] = createDialogs([
  createSystemTurn('Try the Red Fox'),
  createUserTurn('No, the Old Mill in the east', { 'inn.name': 'Old Mill', 'inn.area': 'east' }),
]);
const getMentionTexts = ({ text }, mentions) =>
  mentions.map((m) => `${m.type}: ${text.slice(m.start, m.end)}`);

it('tags complete synthetic names, including those absent from the states', () => {
  const makeLabels = createWeakLabeller({
    ontology,
    chance: 1,
    seed: 1,
    lexicon: ['amber', 'west'],
  });
  const names = new Set();
  for (let epoch = 0; epoch < 40; epoch++) {
    const { dialog, mentions } = makeLabels(offers, epoch);
    const [offer, reply] = dialog.turns;
    const [name, area] = reply.state.map(({ values }) => values[0]);
    if (name === 'west' || offer.text === 'Try the west') continue;
    expect(getMentionTexts(offer, mentions[0])).toEqual([
      `location: ${offer.text.slice('Try the '.length)}`,
    ]);
    expect(getMentionTexts(reply, mentions[1])).toEqual([`location: ${name}`, `area: ${area}`]);
    names.add(name);
  }
  expect([...names].filter((name) => name.includes('amber')).length).toBeGreaterThan(3);
});

it('generates no name in a script that train lacks', () => {
  const makeLabels = createWeakLabeller({
    ontology,
    chance: 1,
    seed: 1,
    lexicon: ['река', 'amber'],
  });
  const texts = Array.from(
    { length: 20 },
    (_, epoch) => makeLabels(offers, epoch).dialog.turns[1].text,
  );
  expect([texts.join().includes('amber'), texts.join().includes('река')]).toEqual([true, false]);
});

it('tags a state’s value that the ontology lacks, over a listed value inside it', () => {
  const [dialog] = createDialogs([
    createUserTurn('The East Gate, out west', { 'inn.name': 'East Gate' }),
  ]);
  const { mentions } = createWeakLabeller({ ontology, chance: 0, seed: 1 })(dialog);
  expect(getMentionTexts(dialog.turns[0], mentions[0])).toEqual([
    'location: East Gate',
    'area: west',
  ]);
});

it('marks rounds from the weak labels', async () => {
  const labelled = substituteAndLabel(dialogTable.batches([offers]), {
    ontology,
    chance: 1,
    seed: 2,
  });
  const [{ turns }] = await collectRows(labelledTable, labelled);
  expect(turns[1].text).not.toBe(offers.turns[1].text);
  expect(turns.map(({ marks }) => marks)).toEqual([[], ['area', 'location']]);
});

it('does not fall back to ontology matching for an untrained W2NER', () => {
  expect(() => labelDialogs(dialogTable.batches([]), { ontology, tagger: 'w2ner' })).toThrow(
    'trained',
  );
});
