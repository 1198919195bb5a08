import { cpSync } from 'node:fs';

import { describe, expect, it } from 'vitest';

import {
  createDemoRecords,
  createRecord,
  createUserWithRun,
  getTinyRunCommand,
  TINY,
  toJsonLines,
  WEIGHTS,
} from '../user.fixture.js';

const user = createUserWithRun();
const records = createDemoRecords();
const getSplitRecords = (split) => records.filter((record) => record.split === split);
const getUserTurns = ({ turns }) => turns.filter(({ speaker }) => speaker === 'user');
const countRounds = (dialogs) => dialogs.flatMap(getUserTurns).length;
const getStatesById = (dialogs) =>
  Object.fromEntries(
    dialogs.map((record) => [record.id, getUserTurns(record).map(({ state }) => ({ state }))]),
  );

/** Runs the tiny recipe on `dialogs`, with the output directory `name`. */
function runOnRecords(name, dialogs, flags = '') {
  user.writeFile(`${name}.jsonl`, toJsonLines(dialogs));
  return user.expectSuccess(`${getTinyRunCommand(`${name}.jsonl`, name)} ${flags}`.trim());
}

describe('the outputs', () => {
  it('are the model, predictions, metrics, report and run record, all listed in the summary', () => {
    const files = ['checks.json', 'metrics.json', 'predictions.json', 'report.html', 'run.json'];
    const model = ['config.json', 'model.safetensors', 'ontology.json', 'tokenizer.json'];
    expect(Object.keys(user.snapshotFiles('out')).sort()).toEqual(
      ['.slotflow-files.json', ...files, ...model.map((name) => `model/${name}`)].sort(),
    );
    for (const name of [...files, 'model/']) expect(user.firstRun.stdout).toContain(`out/${name}`);
    expect(user.firstRun.stdout).toMatch(/^test +JGA [\d.]+ \(strict\)/m);
    expect(user.firstRun.stderr).toMatch(/^Device: (CPU|GPU)/m);
  });

  it('include the behavioral checks, in the summary and the report too', () => {
    const { cases, correct } = user.readJson('out/checks.json');
    expect(cases).toBeGreaterThan(100);
    for (const text of [user.firstRun.stdout, user.readFile('out/report.html')])
      expect(text).toContain(`${correct} of ${cases} cases`);
  });

  it('score every dev and test round with the strict protocol', () => {
    const metrics = user.readJson('out/metrics.json');
    expect(Object.keys(metrics)).toEqual(['dev', 'test']);
    for (const [split, { protocol, jga, correct, rounds }] of Object.entries(metrics)) {
      expect([protocol, rounds]).toEqual(['strict', countRounds(getSplitRecords(split))]);
      expect(jga).toBe(correct / rounds);
    }
  });

  it('predict one state for each user utterance of test', () => {
    const getExpectedRounds = (dialog) =>
      getUserTurns(dialog).map(() => ({ state: expect.any(Object) }));
    expect(user.readJson('out/predictions.json')).toEqual(
      Object.fromEntries(
        getSplitRecords('test').map((dialog) => [dialog.id, getExpectedRounds(dialog)]),
      ),
    );
  });

  it('record the resolved recipe, input hashes, versions, device and time per stage', () => {
    const run = user.readJson('out/run.json');
    expect(run).toMatchObject({
      recipe: { ...TINY, seed: 1, train: { substitution: expect.any(Number) } },
      inputs: { 'data.jsonl': user.digestFile('data.jsonl') },
      versions: { node: process.versions.node, tensorflow: expect.stringMatching(/^2\./) },
      device: expect.stringMatching(/^(cpu|gpu)$/),
    });
    expect(run.stages).toContainEqual({
      name: 'train',
      seconds: expect.any(Number),
      cached: false,
    });
  });
});

describe('splits', () => {
  it('holds out a dev split from train if none exists, and excludes it from the ontology', async () => {
    const portDialogs = Array.from({ length: 10 }, (_, n) =>
      createRecord(`d${n}`, 'train', [`To port${n}`, { ferry: { to: `port${n}` } }]),
    );
    cpSync(user.getPath('out'), user.getPath('held-out'), { recursive: true });
    const { stderr } = await runOnRecords('held-out', portDialogs);
    expect(stderr).toMatch(
      /replaces held-out\/model, which was trained on other data \(.*data.jsonl/,
    );
    expect(stderr).toContain('1 of 10 labelled train dialogs are held out as dev');
    expect(stderr).toContain('no labelled test split, so dev alone is scored');
    expect(user.readJson('held-out/metrics.json')).toEqual({
      dev: expect.objectContaining({ rounds: 1 }),
    });
    expect(new Set(user.readFile('held-out/model/ontology.json').match(/port\d/g)).size).toBe(9);
    expect(user.snapshotFiles('held-out')).not.toHaveProperty(['predictions.json']);
  });

  it('counts the test dialogs that are in train, and also scores without them', async () => {
    const copies = getSplitRecords('train')
      .slice(0, 2)
      .map((record) => ({ ...record, id: `copy-${record.id}`, split: 'test' }));
    const { stdout } = await runOnRecords('duplicated', [...records, ...copies]);
    const { jga, correct, rounds, interval } = user.readJson('out/metrics.json').test;
    const expected = { duplicateDialogs: 2, withoutDuplicates: { jga, correct, rounds, interval } };
    expect(user.readJson('duplicated/metrics.json').test).toMatchObject(expected);
    for (const text of [stdout, user.readFile('duplicated/report.html')]) {
      expect(text).toMatch(/earlier split: 2 of 6 dialogs\. JGA is [\d.]+ without them/);
      expect(text).toContain('Predicting nothing scores');
      expect(text.match(/This split chose the weights/g)).toHaveLength(1);
    }
    const score = await user.expectSuccess(
      'score --gold duplicated.jsonl --pred duplicated --json',
    );
    expect(JSON.parse(score.stdout)).toMatchObject(expected);
  });

  it('predicts an unlabelled test split, counts it, and scores dev alone', async () => {
    const removeStates = (record) => ({
      ...record,
      turns: record.turns.map(({ state, ...turn }) => turn),
    });
    const dialogs = records.map((record) =>
      record.split === 'test' ? removeStates(record) : record,
    );
    const { stdout } = await runOnRecords('unlabelled', dialogs);
    expect(stdout).toMatch(
      new RegExp(`^test +4 +${countRounds(getSplitRecords('test'))} +0$`, 'm'),
    );
    expect(Object.keys(user.readJson('unlabelled/metrics.json'))).toEqual(['dev']);
    expect(user.readFile('unlabelled/predictions.json')).toBe(
      user.readFile('out/predictions.json'),
    );
  });

  it('removes the test results of a previous run with --dev-only', async () => {
    await user.expectSuccess(getTinyRunCommand('data.jsonl', 'dev-only'));
    const { stderr } = await user.expectSuccess(
      `${getTinyRunCommand('data.jsonl', 'dev-only')} --dev-only`,
    );
    expect(stderr).not.toContain('replaces');
    expect(Object.keys(user.readJson('dev-only/metrics.json'))).toEqual(['dev']);
    expect(user.snapshotFiles('dev-only')).not.toHaveProperty(['predictions.json']);
  });

  const osloRound = ['To Oslo', { ferry: { to: 'Oslo' } }];

  it('trains on the minimum corpus of two single-round dialogs', async () => {
    await runOnRecords('two', [
      createRecord('a', 'train', osloRound),
      createRecord('b', 'train', osloRound),
    ]);
    expect(user.readJson('two/metrics.json').dev.rounds).toBe(1);
  });

  it.each([
    ['one dialog', [createRecord('a', 'train', osloRound)], 'one labelled dialog'],
    ['no train split', [createRecord('a', 'test', osloRound)], 'no train split.*--as-split'],
    [
      'no labels',
      [createRecord('a', 'train', ['Hello'])],
      'no round of the train split has a state. Add the state',
    ],
    [
      'spans and no states',
      [
        {
          id: 'a',
          turns: [
            {
              speaker: 'user',
              text: 'Oslo',
              spans: [{ domain: 'ferry', slot: 'to', start: 0, end: 4 }],
            },
          ],
        },
      ],
      'spans, but no round has a state.*add the state after each user turn.$',
    ],
    [
      'only empty states',
      ['a', 'b'].map((id) => createRecord(id, 'train', ['Hi', {}])),
      'nothing to learn',
    ],
  ])('rejects a corpus with %s, and names the file', async (_, dialogs, cause) => {
    user.writeFile('small.jsonl', toJsonLines(dialogs));
    expect(await user.expectInputError(getTinyRunCommand('small.jsonl'))).toMatch(
      new RegExp(`small.jsonl: .*${cause}`),
    );
  });
});

describe('the evaluate section of a recipe', () => {
  const writeRecipe = (evaluate) =>
    user.writeFile('recipes/other.json', { extends: '../tiny.json', evaluate });
  const runCommand = 'run --recipe recipes/other.json --data data.jsonl --out other';

  it('matches MultiWOZ slot aliases when counting seen values, and reports unseen domains', async () => {
    const createBookingState = (slot) => ({ hotel: { [slot]: 'monday' } });
    const createDialog = (id, split) =>
      createRecord(
        id,
        split,
        ['On monday', createBookingState('book day')],
        ['Thanks', createBookingState('book day')],
      );
    const splits = ['train', 'train', 'dev', 'test'];
    user.writeFile(
      'mwz.jsonl',
      toJsonLines(splits.map((split, n) => createDialog(`SNG000${n}`, split))),
    );
    const states = [
      createBookingState('day'),
      { ...createBookingState('day'), taxi: { leaveAt: '10:15' } },
    ];
    user.writeFile('recipes/mwz.json', { SNG0003: states.map((state) => ({ state })) });
    writeRecipe([{ name: 'other', split: 'test', gold: 'mwz.json' }]);
    const { stdout } = await user.expectSuccess(
      'run --recipe recipes/other.json --data mwz.jsonl --out mwz',
    );
    expect(stdout).toContain('Train lacks a domain of 1 round.');
    expect(user.readJson('mwz/metrics.json').other).toMatchObject({
      seen: { values: 2 },
      unseen: { values: 1 },
      seenDomains: { rounds: 1 },
    });
  });

  it('scores against external gold, resolved relative to the recipe', async () => {
    user.writeFile('recipes/own.json', user.readFile('out/predictions.json'));
    user.writeFile('recipes/dev.json', getStatesById(getSplitRecords('dev')));
    user.writeFile(
      'recipes/unsplit.jsonl',
      toJsonLines(getSplitRecords('test').map(({ split, ...rest }) => rest)),
    );
    writeRecipe([
      { name: 'own', split: 'test', gold: 'own.json', protocol: 'unspaced' },
      { name: 'states', split: 'dev', gold: 'dev.json' },
      { name: 'unsplit', split: 'test', gold: 'unsplit.jsonl' },
      { name: 'corpus', split: 'test', gold: '../data.jsonl' },
    ]);
    await user.expectSuccess(runCommand);
    const { dev, test } = user.readJson('out/metrics.json');
    expect(user.readJson('other/metrics.json')).toEqual({
      own: expect.objectContaining({ protocol: 'unspaced', jga: 1 }),
      states: dev,
      unsplit: test,
      corpus: test,
    });
  });

  it('reports missing gold before it trains', async () => {
    writeRecipe([{ name: 'lost', split: 'test', gold: 'lost.json' }]);
    const { stderr } = await user.expectExit(2, `${runCommand} --seed 9`);
    expect(stderr).toContain('recipes/lost.json: no such file');
    expect(stderr).not.toContain('train:');
  });
});

it('writes the outputs and exits 3 when JGA is below --min-jga', async () => {
  const { stderr } = await user.expectExit(
    3,
    `${getTinyRunCommand('data.jsonl', 'gated')} --min-jga 99%`,
  );
  expect(stderr).toMatch(/test JGA is [\d.]+ \(strict\), below the 99.00 of --min-jga/);
  expect(user.readFile('gated/metrics.json')).toBe(user.readFile('out/metrics.json'));
});

it('writes invalid records to rejected.jsonl with --skip-invalid, and trains on the rest', async () => {
  await runOnRecords('skipped', [...records, records[0]], '--skip-invalid');
  expect(JSON.parse(user.readFile('skipped/rejected.jsonl')).reason).toContain('repeated');
  expect(user.digestFile(`skipped/${WEIGHTS}`)).toBe(user.digestFile(`out/${WEIGHTS}`));
});

it('learns slots named like Object.prototype keys, and escapes untrusted text', async () => {
  const untrustedText = '</script><img src=x onerror=alert(1)> =1+1 \u001b[2J';
  const state = JSON.parse('{"__proto__":{"__proto__":"red","constructor":"blue"}}');
  const dialogs = ['train', 'train', 'train', 'dev'].map((split, n) =>
    createRecord(`d${n}`, split, ['red and blue', state]),
  );
  dialogs.push(
    createRecord('__proto__', 'test', ['red and blue', state]),
    createRecord(untrustedText, 'test', [
      untrustedText,
      { [untrustedText]: { [untrustedText]: untrustedText } },
    ]),
  );
  const run = await runOnRecords(
    'hostile',
    dialogs,
    '--set train.epochs=150 --set train.learningRate=0.01',
  );
  const predictions = new Map(Object.entries(user.readJson('hostile/predictions.json')));
  expect([...predictions.keys()]).toEqual(['__proto__', untrustedText]);
  expect(user.readJson('hostile/metrics.json').test).toMatchObject({ correct: 1, rounds: 2 });
  expect(user.readFile('hostile/report.html')).not.toContain('<img src=x');
  const score = await user.expectSuccess('score --gold hostile.jsonl --pred hostile');
  expect(score.stdout).toContain('__proto__');
  expect(run.stdout + run.stderr + score.stdout).not.toContain('\u001b');
});
