import { join, relative } from 'node:path';

import { formatJson, withLock } from '@slotflow/core';
import {
  formatSweepCsv,
  readRunScores,
  summarizeRuns,
  type SweptRun,
  tabulateSweep,
} from '@slotflow/evaluate';
import {
  checkOutputDirectory,
  checkTasks,
  publishOutputs,
  readSweepGrid,
  runTasks,
} from '@slotflow/runner';

import { withContext } from '../context.js';
import type { ExecutionFlags, RecipeFlags } from '../flags.js';
import { FILES } from '../stages/files.js';
import { formatColumns, printLines } from '../summary.js';
import { planRuns } from '../sweep/plan.js';
import { parseYaml } from '../yaml.js';

const TABLE_FILE = 'sweep.csv';
const RECORD_FILE = 'sweep.json';
const RUNS_DIRECTORY = 'runs';

interface SweepFlags extends ExecutionFlags, Pick<RecipeFlags, 'device'> {
  readonly out: string;
}

export function runSweepCommand(
  file: string,
  { out, device, ...execution }: SweepFlags,
): Promise<void> {
  // `device` is not passed to `withContext`, which would require a GPU on this machine.
  return withContext(execution, async (baseContext) => {
    const context = { ...baseContext, device };
    const grid = await readSweepGrid(file, parseYaml);
    await checkOutputDirectory(out, [TABLE_FILE, RECORD_FILE]);
    const plannedRuns = await planRuns(file, grid, context);

    async function runGrid(): Promise<void> {
      const group = {
        name: 'sweep',
        kind: 'run',
        directory: join(out, RUNS_DIRECTORY),
        usesGpu: device === 'gpu',
      };
      const endedTasks = await runTasks(group, plannedRuns, context);
      const runs: SweptRun[] = [];
      for (const [index, { directory, failure }] of endedTasks.entries()) {
        const { cell, seed } = plannedRuns[index]!;
        const scores = failure ? undefined : await readRunScores(join(directory, FILES.metrics));
        runs.push({ cell: cell.labels, seed, folder: relative(out, directory), scores });
      }
      const rows = [...Map.groupBy(runs, ({ cell }) => cell).values()].flatMap(summarizeRuns);
      const texts = {
        [TABLE_FILE]: formatSweepCsv(rows),
        [RECORD_FILE]: formatJson({ rows, runs }),
      };
      await publishOutputs(out, { directories: [], texts, replaces: [] });
      context.reporter.finish();
      const writtenLines = [TABLE_FILE, RECORD_FILE, `${RUNS_DIRECTORY}/`].map(
        (name) => `Wrote ${join(out, name)}`,
      );
      const { table, footnotes } = tabulateSweep(rows);
      printLines(...formatColumns(table), ...footnotes, '', ...writtenLines);
      checkTasks(endedTasks, context);
    }

    await withLock(join(out, '.slotflow-sweep'), runGrid, {
      signal: context.signal,
      onWait: () => context.reporter.status(`Waiting for another sweep into ${out}.`),
    });
  });
}
