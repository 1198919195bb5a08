import { fileURLToPath } from 'node:url';

import { expect, test } from 'vitest';

import { createRecord, createSharedUser, toJsonLines } from '../user.fixture.js';

const getStoredPath = (name) => fileURLToPath(new URL(`../../stored/v1/${name}`, import.meta.url));
const user = createSharedUser();
const modelOptions = { extraArgs: ['--model', getStoredPath('onepass-gated')] };

test('scores all splits of a cases file, and exits 3 below --min-accuracy', async () => {
  user.writeFile(
    'cases.jsonl',
    toJsonLines([
      createRecord('known-value-1', 'train', [
        'Find me some italian food.',
        { restaurant: { food: 'italian' } },
      ]),
      createRecord('unknown-slot-1', 'test', ['A red one', { car: { colour: 'red' } }]),
    ]),
  );
  const { stdout } = await user.expectSuccess(
    'check --cases cases.jsonl --min-accuracy 50',
    modelOptions,
  );
  expect(stdout).toContain('Behavioral accuracy 50.00: 1 of 2 cases');
  expect(stdout).toContain('car.colour: expected "red", predicted unset');

  const failed = await user.expectExit(
    3,
    'check --cases cases.jsonl --min-accuracy 0.6 --json',
    modelOptions,
  );
  expect(failed.stderr).toContain('Accuracy is 50.00, below the 60.00 of --min-accuracy.');
  expect(JSON.parse(failed.stdout).byKind).toMatchObject([
    { kind: 'known-value', accuracy: 1 },
    { kind: 'unknown-slot', accuracy: 0 },
  ]);
});

test('rejects a case with no expected state', async () => {
  user.writeFile('unlabelled.jsonl', toJsonLines([createRecord('plain-1', 'test', ['Hello'])]));
  expect(await user.expectInputError('check --cases unlabelled.jsonl', modelOptions)).toContain(
    'unlabelled.jsonl, case "plain-1": its last user turn has no expected state',
  );
});

test('generates cases for the slots of the model', async () => {
  const result = JSON.parse((await user.expectSuccess('check --json', modelOptions)).stdout);
  expect(result.byKind.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['plain', 'negation', 'correction', 'retraction']),
  );
  expect(result.correct).toBeGreaterThan(0);
  expect(result.correct + result.failures.length).toBe(result.cases);
});
