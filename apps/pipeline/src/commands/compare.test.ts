import { expect, it } from 'vitest';

import {
  createDemoRecords,
  createUserWithRun,
  getTinyRunCommand,
  toJsonLines,
} from '../user.fixture.js';

const user = createUserWithRun();

it('finds the gold through a run directory, and lists the dialogs that changed', async () => {
  const { test } = user.readJson('out/metrics.json');
  const [dialog] = (await user.expectSuccess('export data.jsonl --split test')).stdout.split('\n');
  const { id, turns } = JSON.parse(dialog);
  const correctedRounds = turns.filter(({ state }) => state).map(({ state }) => ({ state }));
  user.writeFile('better.json', {
    ...user.readJson('out/predictions.json'),
    [id]: correctedRounds,
  });

  const { stdout } = await user.expectSuccess('compare out better.json --json');
  expect(JSON.parse(stdout)).toMatchObject({ a: { jga: test.jga }, changedDialogs: [{ id }] });
  expect((await user.expectSuccess('compare out better.json --gold data.jsonl')).stdout).toContain(
    id,
  );
});

it('requires --gold when neither argument is a run directory', async () => {
  expect(
    await user.expectInputError('compare out/predictions.json out/predictions.json'),
  ).toContain('--gold');
});

it('rejects runs with different gold unless --gold is set', async () => {
  const records = createDemoRecords();
  const corrected = records.findLast(({ split }) => split === 'test');
  corrected.turns.find(({ state }) => state).state = { ferry: { to: 'Oslo' } };
  user.writeFile('fixed.jsonl', toJsonLines(records));
  await user.expectSuccess(getTinyRunCommand('fixed.jsonl', 'fixed'));
  expect(await user.expectInputError('compare out fixed')).toMatch(/different gold.*--gold/);
  await user.expectSuccess('compare out fixed --gold fixed.jsonl');

  user.writeFile('fixed.jsonl', user.readFile('data.jsonl'));
  expect(await user.expectInputError('compare fixed out/predictions.json')).toMatch(
    /changed since/,
  );

  // Without the recorded digest, the gold of both runs is read and compared.
  const { testGoldDigest, ...record } = user.readJson('fixed/run.json');
  user.writeFile('fixed/run.json', record);
  await user.expectSuccess('compare fixed out');
  user.writeFile('fixed.jsonl', toJsonLines(records));
  expect(await user.expectInputError('compare fixed out')).toMatch(/different gold.*--gold/);
});
