import { cpSync, truncateSync } from 'node:fs';

import { readModel } from '@slotflow/models';
import { beforeAll, expect, it } from 'vitest';

import { createRecord, createUserWithRun, toJsonLines, WEIGHTS } from './user.fixture.js';

const user = createUserWithRun();
const WARM_START_COMMAND = 'run --data kites.jsonl --set train.epochs=1';

beforeAll(() => {
  const records = ['train', 'train', 'dev'].map((split, id) =>
    createRecord(`${id}`, split, ['A teal kite please', { kite: { colour: 'teal' } }]),
  );
  user.writeFile('kites.jsonl', toJsonLines(records));
});

it('warm-starts on new slots with the initial model’s sizes, vocabulary and weights, and retrains if its files change', async () => {
  cpSync(user.getPath('out/model'), user.getPath('old'), { recursive: true });
  const line = `${WARM_START_COMMAND} --set train.learningRate=1e-9 --init old --out next`;
  await user.expectSuccess(line);
  const [initialModel, trainedModel] = await Promise.all(
    ['old', 'next/model'].map((entry) => readModel(user.getPath(entry))),
  );
  expect(trainedModel.spec.model).toEqual(initialModel.spec.model);
  expect(trainedModel.spec.ontology.slots).toMatchObject([{ domain: 'kite' }]);
  expect(trainedModel.spec.packing.vocabulary).toEqual(
    expect.arrayContaining(['kite', ...initialModel.spec.packing.vocabulary]),
  );
  const name = Object.keys(initialModel.weights).find((entry) => entry.endsWith('.weight'));
  expect(trainedModel.weights[name].data[0]).toBeCloseTo(initialModel.weights[name].data[0], 6);

  expect((await user.expectSuccess(line)).stderr).toContain('train: cached');
  cpSync(user.getPath('next/model'), user.getPath('old'), { recursive: true });
  expect((await user.expectSuccess(line)).stderr).toContain('train: done');
});

it('rejects an initial model with a different tracker, different sizes or corrupt weights', async () => {
  const getErrorMessage = (flags) =>
    user.expectInputError(`${WARM_START_COMMAND} ${flags} --out no`);
  expect(await getErrorMessage('--init out --recipe edc-small')).toContain('tracker is onepass');
  expect(await getErrorMessage('--init out/model --set model.width=32')).toContain(
    'different sizes',
  );
  cpSync(user.getPath('out'), user.getPath('truncated'), { recursive: true });
  truncateSync(user.getPath(`truncated/${WEIGHTS}`), 40);
  expect(await getErrorMessage('--init truncated/model')).toContain('model.safetensors');
});
