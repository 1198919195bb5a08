import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';

import { afterAll, expect, it, vi } from 'vitest';

import { writeTinyBert } from '../../../packages/models/src/bert/bert.fixture.js';
import { createTrainingProgressHandler } from './stages/training-progress.js';
import { createRecord, createTestUser, toJsonLines } from './user.fixture.js';

const backbone = await writeTinyBert({ layers: 1 });
afterAll(() => rm(backbone, { recursive: true }));

const RUN = 'run --recipe svt.json --data data.jsonl';
const createFerryRecord = (id, split, port) =>
  createRecord(id, split, ['Hello', {}], [`To ${port}`, { ferry: { port } }]);

function createSvtUser(pack, records = []) {
  const user = createTestUser();
  user.writeFile('svt.json', {
    extends: 'svt-small',
    pack: { backbone, ...pack },
    model: { slotLayers: 0 },
    train: { epochs: 1, devChecks: 1 },
  });
  const trips = [
    createFerryRecord('a', 'train', 'ely'),
    createFerryRecord('b', 'dev', 'rye'),
    createFerryRecord('c', 'test', 'hull'),
  ];
  user.writeFile('data.jsonl', toJsonLines([...trips, ...records]));
  return user;
}

function expectCaveat(user, { stdout }, caveat) {
  const scores = stdout.split('\n').filter((line) => /^\w+ +JGA /.test(line));
  expect(scores).toEqual(Array(2).fill(expect.stringContaining(`[${caveat}]`)));
  const { dev, test } = user.readJson('out/metrics.json');
  for (const { caveats } of [dev, test, user.readJson('out/run.json')])
    expect(caveats).toEqual([caveat]);
  const badges = user.readFile('out/report.html').match(/(?<=class="protocol">)[^<]*/g);
  expect(new Set(badges)).toEqual(new Set([`strict, ${caveat}`]));
}

it('adds a caveat to every oracle score, writes no predictions, and rejects other commands', async () => {
  const user = createSvtUser({ oracle: true });
  const result = await user.expectExit(3, `${RUN} --min-jga 99`);
  expectCaveat(user, result, 'oracle');
  expect(result.stderr).toContain('test JGA [oracle] is');
  expect(existsSync(user.getPath('out/predictions.json'))).toBe(false);

  await user.expectSuccess(`${RUN} --until pack --out packed`);
  for (const line of [
    'predict --model out --data data.jsonl --out p.json',
    `${RUN} --until predict --out more`,
    'train --data packed --out more',
  ])
    expect(await user.expectInputError(line)).toContain('an oracle');
});

it('adds a caveat to scores with all-splits candidates, and predicts without the backbone files', async () => {
  const temporaryBackbone = await writeTinyBert({ layers: 1 });
  const user = createSvtUser({ candidates: 'all', backbone: temporaryBackbone });
  const result = await user
    .expectSuccess(RUN)
    .finally(() => rm(temporaryBackbone, { recursive: true }));
  expectCaveat(user, result, 'all-splits candidates');
  expect(user.readJson('out/model/tokenizer.json').candidates).toEqual([
    ['', 'ely', 'rye', 'hull'],
  ]);
  await user.expectSuccess('predict --model out --data data.jsonl --split test --out p.json');
  expect(user.readJson('p.json')).toEqual(user.readJson('out/predictions.json'));
});

it('rejects candidates beyond the memory limit, naming the slot and `quick`', async () => {
  const codes = [...Array(500).keys()].map((i) =>
    createRecord(`r${i}`, 'train', [`It is ${i}`, { ticket: { code: `${i}` } }]),
  );
  const user = createSvtUser({ candidateMegabytes: 1 }, codes);
  // The tagger's encoder is missing, so this error proves that the check precedes tagger training.
  for (const flags of ['', ' --set label.tagger=w2ner --set label.w2ner.encoder=./missing'])
    expect(await user.expectInputError(RUN + flags)).toMatch(
      /the slot "ticket\.code" has 500.*`quick`/,
    );
});

it('adds caveats to the dev score in training progress', () => {
  const progress = vi.fn();
  const history = [{ loss: 1, devJga: 0.5 }];
  createTrainingProgressHandler('train', { progress }, ['oracle'])({ history, device: 'cpu' });
  expect(progress.mock.calls[0][3]).toContain('dev JGA 50.0 (strict) [oracle]');
});
