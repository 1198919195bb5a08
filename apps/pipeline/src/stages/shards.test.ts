import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

import { beforeAll, expect, it } from 'vitest';

import { installMockSlurm } from '../../../../packages/runner/src/executors/mock-slurm.fixture.js';
import {
  listQueuedTasks,
  requireSlurm,
  runSlurm,
} from '../../../../packages/runner/src/executors/slurm.fixture.js';
import {
  createDemoRecords,
  createUserWithRun,
  getTinyRunCommand,
  toJsonLines,
  waitUntil,
} from '../user.fixture.js';

const user = createUserWithRun();
const SPECIAL_NAME = `it's a "shared" $variable %j`;

beforeAll(async () => {
  // Three batches, so that the two shards have unequal sizes.
  const records = createDemoRecords({ train: 0, dev: 0, test: 520 });
  user.writeFile(
    'many.jsonl',
    toJsonLines(records.map((record) => ({ ...record, turns: record.turns.slice(0, 1) }))),
  );
  await user.expectSuccess('predict --model out --data many.jsonl --out unsharded.arrow');
});

it('matches the unsharded output byte for byte, and reruns only a killed task', async () => {
  const line = 'predict --model out --data many.jsonl --out local.arrow --shards 2 --jobs 1';
  const { ended } = user.startCommand(line);
  const pid = await waitUntil(() => {
    const names = readdirSync(user.cache, { recursive: true }).join('\n');
    return Number(/shard-2-.*work\.lock\/\w+-(\d+)-/.exec(names)[1]);
  });
  process.kill(pid, 'SIGKILL');
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/shard 2: killed by SIGKILL.*\n.*1 of 2 tasks failed/),
  });
  expect(existsSync(user.getPath('local.arrow'))).toBe(false);

  expect((await user.expectSuccess(line)).stderr).toContain('1 of 2 tasks to run');
  expect(user.digestFile('local.arrow')).toBe(user.digestFile('unsharded.arrow'));
  expect(readdirSync(join(user.cache, 'stages')).join()).not.toMatch(/predict-[0-9a-f]{32}/);
});

it('reruns only a cancelled Slurm task, in a directory whose name has special characters', async (test) => {
  const options = { cwd: SPECIAL_NAME, env: { ...requireSlurm(test), SLOTFLOW_CACHE: 'cache' } };
  user.writeFile(`${SPECIAL_NAME}/many.jsonl`, user.readFile('many.jsonl'));
  const line =
    'predict --model ../out --data many.jsonl --out slurm.arrow --shards 2 --jobs 1 --executor slurm';
  const { ended } = user.startCommand(line, options);
  await waitUntil(() => expect(listQueuedTasks('slotflow-predict')).toHaveLength(2));
  runSlurm('scancel', listQueuedTasks('slotflow-predict').sort()[1]);
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/shard 2: Slurm job .*\n.*1 of 2 tasks failed/),
  });

  expect((await user.expectSuccess(line, options)).stderr).toContain('1 of 2 tasks to run');
  expect(user.digestFile(`${SPECIAL_NAME}/slurm.arrow`)).toBe(user.digestFile('unsharded.arrow'));
});

it('produces the same files when every stage is sharded and dev is held out from train', async () => {
  const records = createDemoRecords({ train: 16, dev: 0, test: 4 });
  for (const part of [0, 1, 2])
    user.writeFile(`parts/${part}.jsonl`, toJsonLines(records.filter((_, n) => n % 3 === part)));
  await user.expectSuccess(`${getTinyRunCommand('parts', 'unsharded')} --until predict`);
  const { stderr } = await user.expectSuccess(
    `${getTinyRunCommand('parts', 'sharded')} --until predict --shards 2`,
    {
      env: { SLOTFLOW_CACHE: user.getPath('another cache') },
    },
  );
  expect(stderr).toMatch(/ingest: 2 of 2 tasks.*label: 2 of 2 tasks.*predict: 1 of 1 tasks/s);
  const snapshotOutputs = (out) => ({ ...user.snapshotFiles(out), 'training.json': undefined });
  expect(snapshotOutputs('sharded')).toEqual(snapshotOutputs('unsharded'));
});

it.each([
  ['--shards 0', 'Expected an integer from 1 to 1000'],
  ['--executor slurm', "'--executor' needs '--shards <n>'"],
  ['--shards 1 --executor slurm', "Slurm's `scancel` is not on the PATH"],
  ['--shards 1 --acts', 'not trained to predict dialog acts'],
])('rejects `predict %s`', async (flags, message) => {
  const line = `predict --model out --data data.jsonl --out no.json ${flags}`;
  expect(await user.expectInputError(line, { env: { PATH: user.getPath('.') } })).toContain(
    message,
  );
});

it.each([
  ['predict --model out --data data.jsonl --out gpu.json --device gpu', true],
  ['predict --model out --data data.jsonl --out gpu.json --device auto', false],
  ['ingest many.jsonl --out gpu', false],
])('decides whether the tasks of `%s` request a GPU', async (line, expected) => {
  const { readState } = installMockSlurm({ statuses: [['CANCELLED']] });
  await user.expectExit(1, `${line} --shards 1 --executor slurm`);
  expect(readState().submissions[0].args.includes('--gres=gpu:1')).toBe(expected);
});
