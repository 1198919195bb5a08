import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { describe, expect, it, onTestFinished, vi } from 'vitest';

import { runLocally } from './local.js';
import { listQueuedTasks, requireSlurm, runSlurm } from './slurm.fixture.js';
import { runOnSlurm } from './slurm.js';

const EXECUTORS = { local: runLocally, slurm: runOnSlurm };

const SPECIAL_TEXT = `a b'c"d $HOME \`id\` \\ %j *;\r\n#SBATCH é`;

/** Starts a shell script for each of `scripts`, with `SPECIAL_TEXT` as its argument. */
async function startJobs(executor, test, scripts, { signal = new AbortController().signal } = {}) {
  if (executor === 'slurm') vi.stubEnv('SLURM_CONF', requireSlurm(test).SLURM_CONF);
  onTestFinished(vi.unstubAllEnvs);
  const directory = mkdtempDisposableSync(join(tmpdir(), 'slotflow-executor-'));
  onTestFinished(directory.remove);
  const getLogPath = (index) => join(directory.path, `${SPECIAL_TEXT}${index}`);
  const jobs = scripts.map((script, n) => ({
    command: ['sh', '-c', script, 'sh', SPECIAL_TEXT],
    log: getLogPath(n),
  }));
  const [exitStatuses, name] = [[], `test-${test.task.id}`];
  const onEnd = (index, exitStatus) => (exitStatuses[index] = exitStatus);
  const options = { name, maxConcurrency: 2, cores: 1, signal, onNote() {}, onEnd };
  const ended = EXECUTORS[executor](jobs, options).then(() => exitStatuses);
  return { ended, name, readLog: (n) => readFileSync(getLogPath(n), 'utf8') };
}

describe.each(['local', 'slurm'])('the %s executor', (executor) => {
  it('passes arguments and paths with special characters unchanged, and reports each exit status', async (test) => {
    const { ended, readLog } = await startJobs(executor, test, [
      'echo no >&2; exit 3',
      'printf %s "$1"',
    ]);
    expect(await ended).toEqual([
      expect.stringMatching(/exit code 3|FAILED/),
      expect.stringMatching(/exit code 0|COMPLETED/),
    ]);
    expect([readLog(0), readLog(1)]).toEqual(['no\n', SPECIAL_TEXT]);
  });

  it('stops its jobs when aborted, waits for them, and starts no more', async (test) => {
    const controller = new AbortController();
    const script = `trap 'sleep 0.3; echo saved; exit' TERM; echo up; while :; do sleep 0.1; done`;
    const { ended, readLog, name } = await startJobs(
      executor,
      test,
      [script, script, script],
      controller,
    );
    await vi.waitFor(() => expect(readLog(0) + readLog(1)).toBe('up\nup\n'), { timeout: 120_000 });
    controller.abort();
    await expect(ended).rejects.toThrow('aborted');
    expect(readLog(0) + readLog(1)).toMatch(/saved\n.*saved\n$/s);
    expect(() => readLog(2)).toThrow('ENOENT');
    if (executor === 'slurm') expect(listQueuedTasks(name)).toEqual([]);
  });
});

it('cancels orphaned Slurm jobs that have the same name', async (test) => {
  requireSlurm(test);
  const name = `test-${test.task.id}`;
  runSlurm('sbatch', `--job-name=${name}`, '--hold', '--output=/dev/null', '--wrap=true');
  expect(listQueuedTasks(name)).toHaveLength(1);
  const { ended } = await startJobs('slurm', test, []);
  await ended;
  expect(listQueuedTasks(name)).toEqual([]);
});
