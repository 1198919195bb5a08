import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

import {
  createDemoRecords,
  createUserWithRun,
  getTinyRunCommand,
  toJsonLines,
  WEIGHTS,
} from '../user.fixture.js';

const user = createUserWithRun();
const TRAINING = ['train', 'predict dev', 'predict test', 'check'];

/** Runs the tiny recipe on `data`, and returns the cacheable stages that missed the cache. */
async function listRerunStages(data, flags = []) {
  await user.expectSuccess(getTinyRunCommand(data, 'again'), { extraArgs: flags });
  const { stages } = user.readJson('again/run.json');
  return stages
    .filter(({ name, cached }) => !cached && name !== 'evaluate')
    .map(({ name }) => name);
}

/** Writes a copy of the data with one byte of `split` changed, and returns its path. */
function writeChangedData(split) {
  const records = createDemoRecords();
  const [turn] = records.find((record) => record.split === split).turns;
  turn.text = turn.text.replace(/\.$/, '!');
  user.writeFile(`changed-${split}/data.jsonl`, toJsonLines(records));
  return `changed-${split}/data.jsonl`;
}

it('reruns no stage when only the data path changes', async () => {
  user.writeFile('moved/data.jsonl', user.readFile('data.jsonl'));
  expect(await listRerunStages('moved/data.jsonl')).toEqual([]);
  for (const name of [WEIGHTS, 'predictions.json', 'metrics.json']) {
    expect(user.digestFile(`again/${name}`)).toBe(user.digestFile(`out/${name}`));
  }
});

it('rebuilds only the corrupt cache entries', async () => {
  const getEntryPath = (stage) => {
    const stages = join(user.cache, 'stages');
    return join(
      stages,
      readdirSync(stages).find((name) => name.startsWith(stage)),
    );
  };
  writeFileSync(join(getEntryPath('ingest'), 'seal.json'), '"cut');
  rmSync(join(getEntryPath('label'), 'output', 'ontology.json'));
  writeFileSync(join(getEntryPath('train'), 'output', WEIGHTS), 'corrupt');
  expect(await listRerunStages('data.jsonl')).toEqual(['ingest', 'label', 'train']);
  expect(user.digestFile(`again/${WEIGHTS}`)).toBe(user.digestFile(`out/${WEIGHTS}`));
});

it('does not retrain when a byte of the test split changes', async () => {
  expect(await listRerunStages(writeChangedData('test'))).toEqual([
    'ingest',
    'label',
    'pack',
    'predict test',
  ]);
});

it('reruns every stage when a byte of the train split changes', async () => {
  expect(await listRerunStages(writeChangedData('train'))).toEqual([
    'ingest',
    'ontology',
    'label',
    'pack',
    ...TRAINING,
  ]);
});

it.each([
  ['--set train.learningRate=0.01', TRAINING],
  ['--seed 2', TRAINING],
  ['--set label.sensitive={"restaurant.name":true}', ['ontology', 'label', 'pack', ...TRAINING]],
  ['--set pack.minWordDialogs=1', ['pack', ...TRAINING]],
])('reruns only the stages that depend on %s', async (flags, stages) => {
  expect(await listRerunStages('data.jsonl', flags.split(' '))).toEqual(stages);
});
