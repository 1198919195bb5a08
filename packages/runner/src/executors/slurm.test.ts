import { expect, it, onTestFinished, vi } from 'vitest';

import { installMockSlurm } from './mock-slurm.fixture.js';
import { runOnSlurm } from './slurm.js';

// Each poll interval is one minute on a fake clock.
const clock = vi.hoisted(() => ({ nowMs: 0 }));
vi.mock('node:timers/promises', () => ({ setTimeout: async () => (clock.nowMs += 60_000) }));

async function runJobs(jobCount, options) {
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs);
  onTestFinished(() => spy.mockRestore());
  const [exitStatuses, notes] = [[], []];
  const jobs = Array.from({ length: jobCount }, (_, index) => ({
    command: [`job-${index}`],
    log: 'log',
  }));
  await runOnSlurm(jobs, {
    name: 'test',
    cores: 1,
    signal: new AbortController().signal,
    onNote: (note) => notes.push(note),
    onEnd: (index, exitStatus) => (exitStatuses[index] = exitStatus),
    ...options,
  });
  return { endings: exitStatuses, notes };
}

it.each([
  ['MaxSubmitJobs', { maxSubmitJobs: 3 }, {}, 3],
  ['MaxArraySize', { maxArraySize: 4 }, {}, 7],
  ['MaxArraySize and --jobs', { maxArraySize: 2 }, { maxConcurrency: 3 }, 3],
])('submits every job once under %s', async (_, config, options, expectedPeak) => {
  const { readState } = installMockSlurm(config);
  const { endings: exitStatuses } = await runJobs(7, options);
  const { submissions, tasks, peakQueuedCount } = readState();
  expect(submissions.flatMap(({ script }) => script.match(/job-\d/g))).toEqual(
    Array.from({ length: 7 }, (_, index) => `job-${index}`),
  );
  expect(exitStatuses).toEqual(tasks.map(({ id }) => `Slurm job ${id}: COMPLETED`));
  expect(peakQueuedCount).toBe(expectedPeak);
});

it.each([
  [{ maxSubmitJobs: 0 }, /accepted no job for 10 minutes.*AssocMaxSubmitJobLimit/],
  [{ submitError: 'invalid partition' }, /^sbatch failed: .*invalid partition$/],
])('fails with the message of sbatch for %j', async (config, expectedMessage) => {
  installMockSlurm(config);
  await expect(runJobs(1)).rejects.toThrow(expectedMessage);
});

it('polls and cancels on the cluster that sbatch names', async () => {
  const { readState } = installMockSlurm({ cluster: 'west' });
  expect((await runJobs(1)).endings).toEqual(['Slurm job 1_0;west: COMPLETED']);
  const controller = new AbortController();
  const options = { signal: controller.signal, onNote: () => controller.abort() };
  await expect(runJobs(1, options)).rejects.toThrow('aborted');
  expect(readState().tasks[1].statuses).toEqual(['CANCELLED']);
});

it('reports why jobs are pending, and cancels only those that stay held', async () => {
  const { readState } = installMockSlurm({
    statuses: [
      ['PENDING launch failed requeued held'],
      [...Array(3).fill('PENDING JobHeldUser'), 'COMPLETED'],
      [...Array(14).fill('PENDING Resources'), 'COMPLETED'],
    ],
  });
  const { endings: exitStatuses, notes } = await runJobs(3);
  expect(exitStatuses).toEqual([
    'Slurm job 1_0: cancelled after 10 minutes as PENDING (launch failed requeued held)',
    'Slurm job 1_1: COMPLETED',
    'Slurm job 1_2: COMPLETED',
  ]);
  expect(notes.slice(1)).toEqual(
    ['requeued held', 'JobHeldUser', 'Resources'].map((reason) => expect.stringContaining(reason)),
  );
  expect(readState().tasks[0].statuses).toEqual(['CANCELLED']);
});

it('allows for NFS delay only for a job that may have succeeded', async () => {
  const finalStatuses = [
    ['RUNNING', 'COMPLETED'],
    ['RUNNING', ''],
    ['PENDING', ''],
    ['RUNNING', 'CANCELLED'],
  ];
  installMockSlurm({ statuses: finalStatuses.map((statuses) => ['PENDING', ...statuses]) });
  const timeoutsMs = [];
  await runJobs(4, { onEnd: (index, _, timeoutMs) => (timeoutsMs[index] = timeoutMs) });
  expect(timeoutsMs).toEqual([90_000, 90_000, 3000, 0]);
});

it.each([
  [{}, ['--gres=gpu:1']],
  [{ SBATCH_GRES: 'scratch:10' }, ['--gres=scratch:10,gpu:1']],
  [{ SBATCH_GRES: 'gpu:a100:2' }, []],
  [{ SBATCH_GPUS_PER_NODE: '1' }, []],
])('requests a GPU unless the environment %j does', async (environment, expectedOptions) => {
  const { readState } = installMockSlurm();
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  await runJobs(1, { usesGpu: true });
  expect(readState().submissions[0].args.filter((arg) => /gres/.test(arg))).toEqual(
    expectedOptions,
  );
});
