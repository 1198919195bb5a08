import { dialogTable, DONTCARE, getChangedSlots } from '@slotflow/core';
import { expect, it } from 'vitest';

import { createDialogs, createSystemTurn, createUserTurn } from '../dialogs.fixture.js';
import { fitOntology } from '../fit-ontology.js';
import { profileCorpus } from './corpus-profile.js';
import { addGeneratedDialogs, isGeneratedDialog } from './generate-dialogs.js';
import { languagePackSchema, selectLanguagePack, selectTemplates } from './language-pack.js';

const PORTS = ['Skarra', 'Ullport', 'Brinmouth', 'Tovey'];
const createTurns = (port, index) => {
  const state = { 'ferry.port': port };
  const time = `${8 + (index % 5)}:15`;
  return [
    createUserTurn(`I would like a ferry to ${port}, please`, state),
    createSystemTurn('When do you sail?'),
    createUserTurn(`it is at ${time}`, { ...state, 'ferry.time': time }),
  ];
};
const ENGLISH = Array.from({ length: 40 }, (_, index) => createTurns(PORTS[index % 4], index));

async function generateDialogs(turnLists, { pack, epochs = 10 } = {}) {
  const dialogs = dialogTable.batches(createDialogs(...turnLists));
  const ontology = await fitOntology(dialogs);
  const profile = await profileCorpus(dialogs, ontology, pack && languagePackSchema.parse(pack));
  const options = { ontology, profile, probability: 1, seed: 1, lexicon: [], realLengths: true };
  const source = dialogTable.rows(addGeneratedDialogs(dialogs, options));
  const all = [];
  for (let epoch = 0; epoch < epochs; epoch++)
    all.push(...(await Array.fromAsync(source.open({ epoch }))));
  const rounds = all.filter(isGeneratedDialog).flatMap(({ turns }) =>
    turns
      .filter(({ speaker }) => speaker === 'user')
      .map(({ text, state }, index, dialogRounds) => ({
        text,
        state,
        previous: dialogRounds[index - 1]?.state ?? [],
      })),
  );
  return { all, rounds, profile };
}

it('keeps every real dialog unchanged, and is reproducible', async () => {
  const { all } = await generateDialogs(ENGLISH, { epochs: 1 });
  expect(all.filter((dialog) => !isGeneratedDialog(dialog))).toMatchObject(
    createDialogs(...ENGLISH),
  );
  expect((await generateDialogs(ENGLISH, { epochs: 1 })).all).toEqual(all);
});

it('labels only values that the utterance has, and leaves no template syntax', async () => {
  const { rounds } = await generateDialogs(ENGLISH);
  for (const { text, state, previous } of rounds) {
    expect(text).not.toMatch(/[{}|$]/);
    for (const [value] of getChangedSlots(previous, state).map(({ values }) => values))
      if (value !== DONTCARE) expect(text.toLowerCase()).toContain(value.toLowerCase());
  }
  expect(new Set(rounds.map(({ text }) => text)).size).toBeGreaterThan(800);
});

it('generates retractions, corrections, dontcare and mentions that set nothing', async () => {
  const { rounds } = await generateDialogs(ENGLISH);
  const countRounds = (predicate) => rounds.filter(predicate).length;
  const countChanges = ({ previous, state }) => getChangedSlots(previous, state).length;
  expect(countRounds(({ previous, state }) => state.length < previous.length)).toBeGreaterThan(30);
  expect(
    countRounds((r) => r.state.length === r.previous.length && countChanges(r)),
  ).toBeGreaterThan(30);
  expect(countRounds(({ state }) => state.at(-1)?.values[0] === DONTCARE)).toBeGreaterThan(30);
  expect(countRounds((r) => /\d:\d\d/.test(r.text) && !countChanges(r))).toBeGreaterThan(10);
});

it('omits a behavior that the labels contradict', async () => {
  const ignored = ENGLISH.map((turns) => [
    turns[0],
    createSystemTurn('When do you sail?'),
    { ...turns[0], text: 'it does not matter' },
  ]);
  const { rounds, profile } = await generateDialogs([...ENGLISH, ...ignored]);
  expect(profile.contradictions).toEqual(['dontcare']);
  expect(JSON.stringify(rounds)).not.toContain(DONTCARE);
});

it('generates no English for another language, and uses a custom language pack', async () => {
  const turnLists = ENGLISH.map((turns) =>
    turns.map((turn) => ({
      ...turn,
      text: turn.text.replace(/^.* (to|at) |, please/g, ' bitte '),
    })),
  );
  const listWords = ({ rounds }) => rounds.map(({ text }) => text.toLowerCase()).join(' ');
  expect(listWords(await generateDialogs(turnLists))).not.toMatch(/\b(sorry|instead|please)\b/);
  const pack = { language: 'de', rules: { stall: ['(einen|) augenblick'] } };
  expect(listWords(await generateDialogs(turnLists, { pack }))).toContain('augenblick');
});

it.each([
  [{ stall: ['{missing}'] }, /"stall" refers to \{missing\}/],
  [{ stall: ['{stall}'] }, /refers to itself/],
  [{ stall: ['(a|b'] }, /unbalanced parentheses/],
])('rejects the rules %j', (rules, message) => {
  expect(() => selectLanguagePack([], languagePackSchema.parse({ rules }))).toThrow(message);
});

it('holds some templates of each behavior out of training', () => {
  const pack = selectLanguagePack(['the', 'please']);
  const [training, heldOut] = [false, true].map((flag) => selectTemplates(pack, 'negation', flag));
  expect(heldOut.length).toBeGreaterThan(0);
  expect(new Set(training).isDisjointFrom(new Set(heldOut))).toBe(true);
});
