/**
 * Times the startup of the help command and of a fully cached run.
 * Usage: npx tsx tools/benchmarks/src/start-up.ts PATH
 */
import { join } from 'node:path';

import {
  type Command,
  createSlotflowCommand,
  measureCommand,
  withTemporaryDirectory,
} from './measure.js';
import { computeQuantile } from './quantile.js';

const RUNS = 5;

await withTemporaryDirectory(async (directory) => {
  const cache = join(directory, 'cache');
  const out = ['--out', join(directory, 'out')];
  const run = createSlotflowCommand(
    'run',
    '--data',
    process.argv[2]!,
    '--set',
    'train={epochs: 1, devChecks: 1}',
    ...out,
  );
  await measureCommand(run, { cache });
  const commands: Record<string, Command> = {
    help: createSlotflowCommand('--help'),
    'cached run': run,
    cache: createSlotflowCommand('cache'),
  };
  for (const [name, command] of Object.entries(commands)) {
    const seconds: number[] = [];
    while (seconds.length < RUNS) seconds.push((await measureCommand(command, { cache })).seconds);
    console.log(`${name}: ${computeQuantile(seconds, 0.5).toFixed(2)} s`);
  }
});
