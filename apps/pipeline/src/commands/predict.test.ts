import { expect, it } from 'vitest';

import { createDemoRecords, createUserWithRun } from '../user.fixture.js';

const user = createUserWithRun();
const PREDICT = 'predict --model out/model --data data.jsonl';

it.each(['json', 'jsonl', 'arrow'])(
  'writes as .%s the states that `run` predicted',
  async (type) => {
    await user.expectSuccess(`${PREDICT} --split test --out new/test.${type}`);
    const { stdout } = await user.expectSuccess(
      `score --gold out/predictions.json --pred new/test.${type} --json`,
    );
    expect(JSON.parse(stdout)).toMatchObject({ jga: 1, extraDialogs: 0, extraRounds: 0 });
  },
);

it('predicts every dialog without --split, and overwrites its previous output file', async () => {
  await user.expectSuccess(`${PREDICT} --split dev --out all.json`);
  await user.expectSuccess('predict --model out --data data.jsonl --out all.json');
  expect(Object.keys(user.readJson('all.json'))).toEqual(createDemoRecords().map(({ id }) => id));
});

it.each([
  ['its input', 'data.jsonl'],
  ['gold in the predictions format', 'gold.json'],
  ['a directory', 'out'],
  ['a file in the parent path', 'data.jsonl/states.json'],
])('does not overwrite %s', async (_, out) => {
  user.writeFile('gold.json', { d1: [{ state: { ferry: { to: 'Oslo' } } }] });
  const before = user.snapshotFiles('.');
  expect(await user.expectInputError(`${PREDICT} --out ${out}`)).toContain(`${out}: `);
  expect(user.snapshotFiles('.')).toEqual(before);
});

it.each([
  [`${PREDICT} --as-split train --split test --out no.json`, 'data.jsonl: it has no test split'],
  [`${PREDICT} --out no.txt`, 'Use one of the extensions .json'],
  ['predict --model nowhere --data data.jsonl --out no.json', 'nowhere/config.json: no such file'],
])('writes nothing for `%s`', async (line, message) => {
  const before = user.snapshotFiles('.');
  expect(await user.expectInputError(line)).toContain(message);
  expect(user.snapshotFiles('.')).toEqual(before);
});

it('writes and replaces its file when the cache cannot be written', async () => {
  // A path under a file cannot be created by any user, including root.
  const env = { SLOTFLOW_CACHE: user.getPath('data.jsonl/cache') };
  await user.expectSuccess(`${PREDICT} --split dev --out uncached/states.json`, { env });
  await user.expectSuccess(`${PREDICT} --split test --shards 1 --out uncached/states.json`, {
    env,
  });
  expect(user.readJson('uncached/states.json')).toEqual(user.readJson('out/predictions.json'));
  expect(await user.expectInputError('ingest data.jsonl --out corpus', { env })).toContain(
    'SLOTFLOW_CACHE',
  );
});
