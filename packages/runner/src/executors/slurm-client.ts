/** Runs sbatch, squeue and scancel, and parses their output. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { text } from 'node:stream/consumers';

import { hasCode, InputError } from '@slotflow/core';
import { quote } from 'shlex';

import { ExecutionError } from '../errors.js';
import type { ExecutorOptions, Job } from './executor.js';

export interface SlurmTask {
  /** `ARRAY_INDEX`, followed by `;CLUSTER` if sbatch named a cluster. */
  readonly id: string;
  readonly state: string;
  /** The reason that the task is pending, such as `Resources` or `JobHeldAdmin`. */
  readonly reason: string;
}

async function runSlurmCommand(
  program: string,
  args: readonly string[],
  input = '',
): Promise<string> {
  // These variables filter the jobs listed or cancelled, so an active job could appear ended.
  const env = Object.entries(process.env).filter(([name]) => !/^(SQUEUE|SCANCEL)_/.test(name));
  // Detached, so that Ctrl-C cannot kill sbatch between submitting a job and printing its id.
  const child = spawn(program, args, { env: Object.fromEntries(env), detached: true });
  // A program that fails before it reads its input reports why on stderr.
  child.stdin.on('error', () => undefined).end(input);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout),
    text(child.stderr),
  ]).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
    throw new InputError({
      cause: `Slurm's \`${program}\` is not on the PATH`,
      remedy: "Run this on a login node of the cluster, or use option `executor: 'local'`.",
    });
  });
  if (code !== 0)
    throw new ExecutionError(`${program} failed: ${stderr.trim().replaceAll('\n', ' ')}`);
  return stdout;
}

function createJobScript(jobs: readonly Job[]): string {
  // sbatch rejects a script that contains CRLF, which a path may contain.
  const quoteArgument = (argument: string): string => argument.split('\r').map(quote).join('"$cr"');
  return [
    '#!/bin/sh',
    `cr=$(printf '\\r')`,
    `cd ${quoteArgument(process.cwd())} || exit`,
    'case $SLURM_ARRAY_TASK_ID in',
    ...jobs.map(
      ({ command, log }, n) =>
        `${n}) exec ${command.map(quoteArgument).join(' ')} >${quoteArgument(log)} 2>&1 ;;`,
    ),
    'esac\n',
  ].join('\n');
}

/**
 * Requests one GPU, unless the environment has a GPU request, which an sbatch option would
 * override.
 */
function getGpuOptions(): string[] {
  const { SBATCH_GRES } = process.env;
  const hasGpuRequest =
    /(^|[,/:])(gpu|mps|shard)\b/.test(SBATCH_GRES ?? '') ||
    Object.entries(process.env).some(([name, value]) => /^SBATCH_GPUS/.test(name) && value);
  return hasGpuRequest ? [] : [`--gres=${SBATCH_GRES ? `${SBATCH_GRES},` : ''}gpu:1`];
}

function getClusterOptions(cluster: string): string[] {
  return cluster ? [`--clusters=${cluster}`] : [];
}

function formatId(id: string, cluster: string): string {
  return cluster ? `${id};${cluster}` : id;
}

/** Submits, lists and cancels the current user's jobs of one name. */
export class SlurmClient {
  /** Every cluster that may have such jobs. The empty string is the default cluster. */
  private readonly clusters = new Set(
    (process.env.SBATCH_CLUSTERS ?? process.env.SLURM_CLUSTERS ?? '').split(','),
  );
  private readonly filterOptions: string[];

  constructor(
    private readonly options: Pick<
      ExecutorOptions,
      'name' | 'maxConcurrency' | 'cores' | 'usesGpu'
    >,
  ) {
    this.filterOptions = [`--name=${options.name}`, `--user=${userInfo().uid}`];
  }

  /** Returns the array's id, and the task id of each of `jobs`. */
  async submitArray(jobs: readonly Job[]): Promise<{ arrayId: string; taskIds: string[] }> {
    const { name, maxConcurrency, cores, usesGpu } = this.options;
    const args = [
      ...['--parsable', `--job-name=${name}`, '--export=ALL', '--output=/dev/null'],
      `--array=0-${jobs.length - 1}${maxConcurrency ? `%${maxConcurrency}` : ''}`,
      `--cpus-per-task=${cores}`,
      ...(usesGpu ? getGpuOptions() : []),
    ];
    const stdout = await runSlurmCommand('sbatch', args, createJobScript(jobs));
    const [, jobId, cluster = ''] = /^(\d+)(?:;(\S+))?$/m.exec(stdout) ?? [];
    if (!jobId) throw new ExecutionError(`sbatch printed no job id: ${JSON.stringify(stdout)}`);
    this.clusters.add(cluster);
    return {
      arrayId: formatId(jobId, cluster),
      taskIds: jobs.map((_, index) => formatId(`${jobId}_${index}`, cluster)),
    };
  }

  /** Slurm stops listing a task some minutes after it has ended. */
  async listTasks(): Promise<SlurmTask[]> {
    const tasks: SlurmTask[] = [];
    for (const cluster of this.clusters) {
      const stdout = await runSlurmCommand('squeue', [
        ...this.filterOptions,
        ...getClusterOptions(cluster),
        ...['--noheader', '--array', '--all', '--states=all', '--format=%i %T %r'],
      ]);
      // With --clusters, squeue also prints `CLUSTER: NAME`, which this pattern skips.
      for (const [, id, state, reason] of stdout.matchAll(/^ *(\d\S*) (\S+) ?(.*)$/gm))
        tasks.push({ id: formatId(id!, cluster), state: state!, reason: reason!.trim() });
    }
    return tasks;
  }

  async cancelTask(taskId: string): Promise<void> {
    const [id, cluster = ''] = taskId.split(';');
    await runSlurmCommand('scancel', [...getClusterOptions(cluster), id!]);
  }

  async cancelAllTasks(): Promise<void> {
    for (const cluster of this.clusters)
      await runSlurmCommand('scancel', [...this.filterOptions, ...getClusterOptions(cluster)]);
  }
}
