/**
 * Times Slotflow against its peers, and prints the table of docs/performance.md.
 * Usage: nx run benchmarks:all [--rows=NAME,...] [--runs=N]
 */
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';

import { type ComparisonResult, runComparison } from './comparison.js';
import { formatMarkdownTable } from './markdown.js';
import { type MatmulWorkload, reportMatmulUtilization } from './matmul-utilization.js';
import { type Cost, withTemporaryDirectory } from './measure.js';
import { preparePython } from './python.js';
import type { Row } from './row.js';
import { ROWS } from './rows/table.js';
import { selectEntries } from './select-entries.js';

const HEADER = [
  'Work',
  'Peer',
  "Slotflow's time and memory",
  "The peer's time and memory",
  'Ratio (range)',
];

function formatCells({ work, peer }: Row, outcome: ComparisonResult): string[] {
  const { median, min, max } = outcome.ratio;
  const formatCost = ({ seconds, megabytes }: Cost): string =>
    `${seconds < 1 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toFixed(2)} s`}, ${megabytes.toFixed(0)} MB`;
  return [
    work,
    peer,
    formatCost(outcome.ours),
    formatCost(outcome.peer),
    `${median.toFixed(2)}x (${min.toFixed(2)} to ${max.toFixed(2)})`,
  ];
}

const { values } = parseArgs({ options: { rows: { type: 'string' }, runs: { type: 'string' } } });
const data = process.env.SLOTFLOW_DATA;
if (!data) throw new Error('Set SLOTFLOW_DATA to the directory of public corpora.');

// Every side of every row is timed on the CPU.
process.env.CUDA_VISIBLE_DEVICES = '-1';

const lines: string[][] = [];
const trainingWorkloads: MatmulWorkload[] = [];
for (const [name, row] of selectEntries(ROWS, values.rows)) {
  try {
    const python = preparePython(row.packages);
    const { matmulFlops, ...outcome } = await withTemporaryDirectory(async (directory) => {
      const sides = await row.prepare({ data, directory, python });
      const runs = Number(values.runs ?? row.runs);
      return { ...(await runComparison(sides, runs)), matmulFlops: sides.matmulFlops };
    });
    const [ours, peer] = [outcome.ours, outcome.peer].map((cost) => cost.cpuSeconds.toFixed(2));
    console.error(
      `${name}: results match. CPU seconds per process: Slotflow ${ours}, peer ${peer}.`,
    );
    lines.push(formatCells(row, outcome));
    if (matmulFlops)
      trainingWorkloads.push({
        work: row.work,
        operations: matmulFlops,
        seconds: outcome.ours.seconds,
      });
  } catch (error) {
    // Continue, so that the results of the other benchmarks are still printed.
    console.error(`${name} failed:`, (error as Error).message);
    process.exitCode = 1;
  }
}
console.log(`${cpus()[0]!.model}, ${availableParallelism()} cores, Node ${process.version}\n`);
console.log(formatMarkdownTable(HEADER, lines));
if (trainingWorkloads.length > 0)
  console.log(`\n${await reportMatmulUtilization(trainingWorkloads)}`);
