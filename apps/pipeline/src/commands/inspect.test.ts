import { expect, it } from 'vitest';

import { createRecord, createTestUser, toJsonLines } from '../user.fixture.js';

const createState = (port) => ({ ferry: { to: port } });

function createUserWithPorts() {
  const user = createTestUser();
  user.writeFile(
    'ports.jsonl',
    toJsonLines([
      createRecord('a', 'train', ['To Oslo', createState('Oslo')]),
      createRecord('b', 'train', ['Oslo, please', createState('Oslo')]),
      // In order: copyable and listed, listed only, copyable only, and neither (two rounds).
      createRecord('a', 'test', ['to  OSLO', createState('Oslo')]),
      createRecord('c', 'test', ['The capital of Norway', createState('Oslo')]),
      createRecord('d', 'test', ['To Kiel', createState('Kiel')]),
      createRecord(
        'e',
        'test',
        ['The capital of Latvia', createState('Riga')],
        ['Thanks', createState('Riga')],
      ),
    ]),
  );
  return user;
}

it('counts the values that can be copied or are listed, and the dialogs in two splits', async () => {
  const { stdout } = await createUserWithPorts().expectSuccess('inspect ports.jsonl --json');
  const { splits, repeated, sharedIds } = JSON.parse(stdout);
  expect(splits.test).toMatchObject({
    dialogs: 4,
    rounds: 5,
    roundsPerDialog: { median: 1, longest: 2 },
    coverage: { values: 4, copied: 2, listed: 2, reachable: 3, reachableRounds: 3 },
  });
  expect(repeated).toEqual([
    [
      { split: 'train', id: 'a' },
      { split: 'test', id: 'a' },
    ],
  ]);
  expect(sharedIds).toBe(1);
});

it('prints the ceiling as a fraction of the labelled rounds', async () => {
  const { stdout } = await createUserWithPorts().expectSuccess('inspect --data ports.jsonl');
  expect(stdout).toMatch(/^test +4 +50.0% +50.0% +75.0% +60.0%$/m);
  expect(stdout).toContain('train a = test a');
});

it('reports no ceiling without a train split', async () => {
  const { stdout } = await createTestUser().expectSuccess('inspect data.jsonl --as-split test');
  expect(stdout).toContain('there is no ceiling');
});
