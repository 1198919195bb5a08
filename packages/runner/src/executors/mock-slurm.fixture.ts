/** Mock sbatch, squeue and scancel, for site configurations that the test cluster does not have. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

import { onTestFinished, vi } from 'vitest';

/** The source of all three programs. Each call of squeue advances every task by one status. */
function runMockProgram(fs, program, statePath) {
  const state = JSON.parse(fs.readFileSync(statePath, 'utf8'));
  const { cluster, maxSubmitJobs = Infinity, maxArraySize = 1001, tasks } = state;
  const args = process.argv.slice(2);
  const getOption = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.split('=')[1];
  const queuedTasks = tasks.filter(
    ({ statuses }) => statuses.length > 1 || /^PENDING/.test(statuses[0]),
  );
  const isTargetCluster = getOption('clusters') === cluster;
  const rejectSubmission = (message) => {
    console.error(`sbatch: error: ${message}`);
    process.exit(1);
  };
  if (program === 'sbatch') {
    const size = parseInt(getOption('array').slice('0-'.length)) + 1;
    if (size > maxArraySize) rejectSubmission('Invalid job array specification');
    if (queuedTasks.length + size > maxSubmitJobs) rejectSubmission('AssocMaxSubmitJobLimit');
    if (state.submitError) rejectSubmission(state.submitError);
    const jobId = state.submissions.push({ args, script: fs.readFileSync(0, 'utf8') });
    for (let index = 0; index < size; index++) {
      const statuses = state.statuses?.[tasks.length] ?? ['PENDING', 'RUNNING', 'COMPLETED'];
      tasks.push({ id: `${jobId}_${index}`, statuses });
    }
    state.peakQueuedCount = Math.max(state.peakQueuedCount ?? 0, queuedTasks.length + size);
    console.log(cluster ? `${jobId};${cluster}` : `${jobId}`);
  } else if (program === 'squeue' && isTargetCluster) {
    if (cluster) console.log(`CLUSTER: ${cluster}`);
    for (const { id, statuses } of tasks) {
      if (statuses.length > 1) statuses.shift();
      if (statuses[0]) console.log(`${id} ${statuses[0]}`);
    }
  } else if (isTargetCluster) {
    for (const task of queuedTasks)
      if (getOption('name') || args.includes(task.id)) task.statuses = ['CANCELLED'];
  }
  fs.writeFileSync(statePath, JSON.stringify(state));
}

/** Prepends the mocks to PATH until the test ends. Returns their `directory` and `readState`. */
export function installMockSlurm(config = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'slotflow-slurm-'));
  const statePath = join(directory, 'state.json');
  writeFileSync(statePath, JSON.stringify({ ...config, tasks: [], submissions: [] }));
  for (const program of ['sbatch', 'squeue', 'scancel']) {
    const call = `(${runMockProgram})(require('node:fs'), '${program}', ${JSON.stringify(statePath)})`;
    writeFileSync(join(directory, program), `#!/usr/bin/env node\n${call}`, { mode: 0o755 });
  }
  for (const name of Object.keys(process.env))
    if (/^(SBATCH|SLURM)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('PATH', `${directory}${delimiter}${process.env.PATH}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(directory, { recursive: true });
  });
  return { directory, readState: () => JSON.parse(readFileSync(statePath, 'utf8')) };
}
