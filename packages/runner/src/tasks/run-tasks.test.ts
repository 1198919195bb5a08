import { hash } from 'node:crypto';
import { globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

import { installMockSlurm } from '../executors/mock-slurm.fixture.js';
import { runOnSlurm } from '../executors/slurm.js';
import { runTasks } from './run-tasks.js';
import { getTaskFilePath } from './task-directory.js';

/** Runs one task on mock Slurm, and calls `onEnd` with its directory when Slurm reports its end. */
async function runOneTask({ state, usesGpu, onEnd }) {
  const { directory, readState } = installMockSlurm({ statuses: [['RUNNING', state]] });
  const reportProgress = (_, endedCount) =>
    endedCount && onEnd?.(globSync(join(directory, 'task-*'))[0]);
  const context = {
    reporter: { finish() {}, status() {}, progress: reportProgress },
    signal: new AbortController().signal,
    execution: { executor: runOnSlurm, taskCommand: ['worker'] },
  };
  const tasks = [{ label: 'task', key: 1, input: {} }];
  const [{ failure }] = await runTasks(
    { name: 'test', kind: 'test', directory, usesGpu },
    tasks,
    context,
  );
  return { failure, args: readState().submissions[0].args };
}

const writeFileAfterDelay = (delayMs, path, text) =>
  setTimeout(() => writeFileSync(path, text), delayMs);

it('waits for an outcome and outputs that become visible after the job has completed', async () => {
  const onEnd = (directory) => {
    const outcome = { files: { output: hash('sha256', 'result') } };
    writeFileAfterDelay(200, getTaskFilePath(directory, 'outcome.json'), JSON.stringify(outcome));
    writeFileAfterDelay(500, join(directory, 'output'), 'result');
  };
  expect((await runOneTask({ state: 'COMPLETED', onEnd })).failure).toBeUndefined();
});

it('waits for the input error of a job that has failed', async () => {
  const problem = { cause: 'bad row', remedy: 'Correct it.' };
  const onEnd = (directory) =>
    writeFileAfterDelay(
      200,
      getTaskFilePath(directory, 'outcome.json'),
      JSON.stringify({ problem }),
    );
  expect((await runOneTask({ state: 'FAILED', onEnd })).failure.problem).toEqual(problem);
});

it.each([true, false])('requests a GPU if usesGpu is true (%s)', async (usesGpu) => {
  const { args } = await runOneTask({ state: 'CANCELLED', usesGpu });
  expect(args.includes('--gres=gpu:1')).toBe(usesGpu);
});
