import { expect, it } from 'vitest';

import { createUserWithReferenceRun, getLongRunCommand } from './reference.fixture.js';

const user = createUserWithReferenceRun();

it('trains once when two identical runs start concurrently with a shared cache', async () => {
  const outputDirectories = ['first', 'second'];
  await Promise.all(
    outputDirectories.map((out) =>
      user.expectSuccess(getLongRunCommand(out), user.getCacheOptions('shared')),
    ),
  );
  const getTrainRecord = (out) =>
    user.readJson(`${out}/run.json`).stages.find(({ name }) => name === 'train');
  expect(outputDirectories.map((out) => getTrainRecord(out).cached).sort()).toEqual([false, true]);
  outputDirectories.forEach(user.expectReferenceOutputs);
});

it('leaves the files of only one run when two different runs write to the same directory', async () => {
  await user.expectSuccess(`${getLongRunCommand('other')} --seed 2`);
  await Promise.all(
    [1, 2].map((seed) => user.expectSuccess(`${getLongRunCommand('both')} --seed ${seed}`)),
  );
  const last = user.readJson('both/run.json').recipe.seed === 1 ? 'reference' : 'other';
  expect(user.snapshotResults('both')).toEqual(user.snapshotResults(last));
});
