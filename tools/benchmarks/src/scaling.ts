/**
 * Times commands on a generated corpus, and on ten times its dialogs, dialog length and slots.
 * Usage: nx run benchmarks:scaling [--steps=NAME,...] [--dialogs=N]
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { type CorpusSize, writeCorpus } from './generate-corpus.js';
import { formatMarkdownTable } from './markdown.js';
import {
  type Cost,
  createSlotflowCommand,
  measureCommand,
  redirectStdin,
  withTemporaryDirectory,
} from './measure.js';
import { selectEntries } from './select-entries.js';

interface Step {
  /**
   * Space-separated arguments. `./name` is a corpus file, or the output of the step with that name.
   */
  readonly line: string;
  readonly after?: string;
  readonly stdin?: string;
  /** The number of dialogs in the smaller corpus. Default: `DIALOGS`. */
  readonly dialogs?: number;
}

const STEPS: Record<string, Step> = {
  ingest: { line: 'ingest ./dialogs.jsonl --out ./ingest' },
  'ingest-csv': { line: 'ingest ./dialogs.csv --out ./ingest-csv' },
  export: { line: 'export ./ingest', after: 'ingest' },
  score: { line: 'score --gold ./b.jsonl --pred ./a.jsonl' },
  compare: { line: 'compare ./a.jsonl ./b.jsonl --gold ./dialogs.jsonl --as-split test' },
  inspect: { line: 'inspect ./dialogs.jsonl' },
  cost: { line: 'cost ./dialogs.jsonl' },
  label: { line: 'label --data ./ingest --out ./label', after: 'ingest' },
  pack: { line: 'pack --data ./label --out ./pack', after: 'label' },
  train: {
    line: 'train --data ./pack --out ./train --set train.epochs=1',
    after: 'pack',
    dialogs: 30,
  },
  predict: {
    line: 'predict --model ./train --data ./ingest --out ./predicted.jsonl',
    after: 'train',
    dialogs: 30,
  },
  track: { line: 'track --model ./train', stdin: 'utterances.jsonl', after: 'train', dialogs: 30 },
};

const DIALOGS = 1000;
const SHAPE = { rounds: 10, slots: 20 };
/** The corpus size whose cost approximates the command's startup cost. */
const MINIMAL_SIZE: CorpusSize = { dialogs: 10, rounds: 2, slots: 4 };
const DIMENSIONS = ['dialogs', 'rounds', 'slots'] as const;
/** The maximum cost ratio for a tenfold input, allowing for noise and CPU cache effects. */
const MAX_GROWTH = 15;

const costs = new Map<string, Cost>();

async function measureStep(name: string, size: CorpusSize, root: string): Promise<Cost> {
  const directory = join(root, DIMENSIONS.map((dimension) => size[dimension]).join('-'));
  const key = join(directory, name);
  if (!costs.has(key)) {
    const { line, after, stdin } = STEPS[name]!;
    if (!existsSync(directory)) await writeCorpus(directory, size);
    if (after) await measureStep(after, size, root);
    const args = line.split(' ').map((arg) => (arg.startsWith('./') ? join(directory, arg) : arg));
    const command = createSlotflowCommand(...args);
    const { stdout, ...cost } = await measureCommand(
      stdin ? redirectStdin(join(directory, stdin), command) : command,
    );
    costs.set(key, cost);
  }
  return costs.get(key)!;
}

function formatCost({ cpuSeconds, megabytes }: Cost): string {
  return `${cpuSeconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
}

const { values } = parseArgs({
  options: { steps: { type: 'string' }, dialogs: { type: 'string' } },
});
const lines: string[][] = [];
await withTemporaryDirectory(async (root) => {
  for (const [name, step] of selectEntries(STEPS, values.steps)) {
    const size = { dialogs: Number(values.dialogs ?? step.dialogs ?? DIALOGS), ...SHAPE };
    const startUp = (await measureStep(name, MINIMAL_SIZE, root)).cpuSeconds;
    const base = await measureStep(name, size, root);
    const line = [name, String(size.dialogs), `${startUp.toFixed(2)} s`, formatCost(base)];
    for (const dimension of DIMENSIONS) {
      const large = await measureStep(name, { ...size, [dimension]: 10 * size[dimension] }, root);
      const growth = (large.cpuSeconds - startUp) / (base.cpuSeconds - startUp);
      if (growth > MAX_GROWTH) process.exitCode = 1;
      line.push(`${formatCost(large)} (${growth.toFixed(1)}x)`);
    }
    console.error(`${name}: done`);
    lines.push(line);
  }
});
const header = ['Command', 'Dialogs', 'Start-up', '1x', ...DIMENSIONS.map((name) => `10x ${name}`)];
console.log(formatMarkdownTable(header, lines));
