/** Runs the two sides of a benchmark alternately, and aggregates their costs. */
import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';

import { type Cost, withTemporaryDirectory } from './measure.js';
import { computeQuantile } from './quantile.js';
import type { Sides } from './row.js';

export interface ComparisonResult {
  /** The median times and the maximum peak memory. */
  readonly ours: Cost;
  readonly peer: Cost;
  /** The ratio of the peer's time to Slotflow's, within each pair of runs. */
  readonly ratio: { readonly median: number; readonly min: number; readonly max: number };
}

const computeMedian = (numbers: readonly number[]): number => computeQuantile(numbers, 0.5);

function aggregateCosts(costs: readonly Cost[]): Cost {
  return {
    seconds: computeMedian(costs.map(({ seconds }) => seconds)),
    cpuSeconds: computeMedian(costs.map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: Math.max(...costs.map(({ megabytes }) => megabytes)),
  };
}

/** Throws if the results of the first runs differ. The sides alternate in running first. */
export async function runComparison(sides: Sides, runs: number): Promise<ComparisonResult> {
  const check: NonNullable<Sides['check']> = sides.check ?? deepStrictEqual;
  const costs = { ours: [] as Cost[], peer: [] as Cost[] };
  for (let run = 0; run < runs; run++) {
    const answers: unknown[] = [];
    for (const name of run % 2 ? (['peer', 'ours'] as const) : (['ours', 'peer'] as const)) {
      await withTemporaryDirectory(async (directory) => {
        const trial = await sides[name](join(directory, 'out'));
        costs[name].push(trial);
        if (run === 0) answers.push(await trial.getAnswer());
      });
    }
    if (run === 0) check(answers[0], answers[1]);
  }
  const ratios = costs.peer.map(({ seconds }, run) => seconds / costs.ours[run]!.seconds);
  return {
    ours: aggregateCosts(costs.ours),
    peer: aggregateCosts(costs.peer),
    ratio: { median: computeMedian(ratios), min: Math.min(...ratios), max: Math.max(...ratios) },
  };
}
