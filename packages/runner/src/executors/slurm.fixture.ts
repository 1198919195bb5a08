/**
 * Accesses the test cluster that `.ci/with-slurm` starts. Tests never submit to another cluster.
 */
import { execFileSync } from 'node:child_process';

const conf = process.env.SLOTFLOW_TEST_SLURM;

/** Returns the environment variables for the test cluster, or skips the test if there is none. */
export function requireSlurm({ skip }) {
  skip(!conf, 'there is no test cluster: run the tests through .ci/with-slurm');
  return { SLURM_CONF: conf };
}

export function runSlurm(program, ...args) {
  const env = { ...process.env, SLURM_CONF: conf };
  return execFileSync(program, args, { env, encoding: 'utf8' }).trim();
}

/** Returns the ids of the queued tasks whose job name starts with `name`. */
export function listQueuedTasks(name) {
  const lines = runSlurm('squeue', '--noheader', '--array', '--format=%i %j').split('\n');
  return lines.filter((line) => line.includes(` ${name}`)).map((line) => line.split(' ')[0]);
}
