import { expect, it } from 'vitest';

import { createRecord, createTestUser, toJsonLines } from '../user.fixture.js';

const createFerryState = (to) => ({ ferry: { to } });
const createCabState = (to, seats) => ({ ...createFerryState(to), cab: { seats } });
const createRounds = (...states) => states.map((state) => ({ state }));

/**
 * Creates a user with predictions for three test rounds: one correct, one wrong only in `cab`, one
 * missing.
 */
function createUserWithPredictions() {
  const user = createTestUser();
  const corpus = [
    createRecord(
      'a',
      'test',
      ['Oslo', createFerryState('Oslo')],
      ['Two seats', createCabState('Oslo', '2')],
    ),
    createRecord('b', 'test', ['Kiel', createFerryState('Kiel')]),
    createRecord('c', 'dev', ['Riga', createFerryState('Riga')]),
  ];
  user.writeFile('corpus.jsonl', toJsonLines(corpus));
  user.writeFile('unsplit.jsonl', toJsonLines(corpus.map(({ split, ...rest }) => rest)));
  user.writeFile('states.json', {
    a: createRounds(createFerryState('Oslo'), createCabState('Oslo', '2')),
    b: createRounds(createFerryState('Kiel')),
  });
  user.writeFile('pred.json', {
    a: createRounds(createFerryState('oslo'), createCabState('Oslo', '3')),
    c: createRounds(createFerryState('Riga')),
  });
  return user;
}

it.each([
  ['the test split of a corpus', 'corpus.jsonl', [1, 3]],
  ['the split that is named', 'corpus.jsonl --split dev', [1, 1]],
  ['all of a corpus that declares no splits', 'unsplit.jsonl', [2, 4]],
  ['a file of states', 'states.json', [1, 3]],
  ['one domain of a corpus', 'corpus.jsonl --domains ferry', [2, 3]],
  ['one domain of a file of states', 'states.json --domains ferry', [2, 3]],
  ['only the dialogs that have the domain', 'states.json --domains cab', [1, 2]],
])('scores %s', async (_, gold, [correct, total]) => {
  const { stdout } = await createUserWithPredictions().expectSuccess(
    `score --pred pred.json --json --gold ${gold}`,
  );
  expect(JSON.parse(stdout)).toMatchObject({ protocol: 'strict', correct, rounds: total });
});

it('prints the score with its protocol, and exits 3 only below --min-jga', async () => {
  const [user, line] = [
    createUserWithPredictions(),
    'score --gold states.json --pred pred.json --protocol unspaced',
  ];
  await user.expectSuccess(`${line} --min-jga 0.33`);
  const { stdout } = await user.expectExit(3, `${line} --min-jga 34`);
  expect(stdout).toContain('JGA 33.33 (unspaced): 1 of 3 rounds');
});

it.each([
  ['--gold corpus.jsonl --split train', 'corpus.jsonl: it has no train split'],
  ['--gold states.json --domains bus', 'Choose from cab, ferry'],
  ['--gold states.json --protocol lax', 'Use one of: strict'],
  ['--gold data.jsonl', /no .*id|id.* match/i],
])('rejects %s', async (flags, message) => {
  expect(
    await createUserWithPredictions().expectInputError(`score --pred pred.json ${flags}`),
  ).toMatch(message);
});

it('scores JSON files without importing Arrow, which would double the run time', async () => {
  const user = createTestUser();
  user.writeFile('states.json', { d: createRounds(createFerryState('Gull Rock')) });
  user.writeFile(
    'watch.cjs',
    'process.on("exit", () => console.error(Object.keys(require.cache).join()))',
  );
  const env = { NODE_OPTIONS: '--require ./watch.cjs' };
  const listLoadedModules = async (gold) =>
    (await user.startCommand(`score --gold ${gold} --pred states.json`, { env }).ended).stderr;
  expect(await listLoadedModules('states.json')).not.toContain('apache-arrow');
  expect(await listLoadedModules('data.jsonl')).toContain('apache-arrow');
});
