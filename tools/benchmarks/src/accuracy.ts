/**
 * Trains and scores one row of docs/results.md. Repeat the command to resume.
 * Usage: npx tsx tools/benchmarks/src/accuracy.ts CORPUS[:PERCENT] [flags of slotflow run]
 */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { createRandom, dialogTable, dialogToJson, getCacheDirectory, SPLITS } from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';

import { createSlotflowCommand, measureCommand, withTemporaryDirectory } from './measure.js';
import { selectEntries } from './select-entries.js';

const data = process.env.SLOTFLOW_DATA;
if (!data) throw new Error('Set SLOTFLOW_DATA to the directory of the public corpora.');

interface Corpus {
  readonly path: string;
  readonly domain?: string;
  /** Entries of a recipe's `evaluate`: strict, then the protocols of the published scores. */
  readonly evaluate: readonly object[];
}

const DEV = { name: 'dev', split: 'dev' };
const createTestEntry = (name: string, overrides = {}): object => ({
  name,
  split: 'test',
  ...overrides,
});
const STRICT = [DEV, createTestEntry('test')];
const M2M = [...STRICT, createTestEntry('forgiving', { protocol: 'edc' })];

const CORPORA: Record<string, Corpus> = {
  'sim-m': { path: 'sim-m', evaluate: M2M },
  'sim-r': { path: 'm2m-unified', domain: 'restaurant', evaluate: M2M },
  'woz-en': { path: 'woz-en', evaluate: STRICT },
  'woz-de': { path: 'woz-de', evaluate: STRICT },
  multiwoz: {
    path: 'multiwoz-2.1-tsv',
    evaluate: [
      ...STRICT,
      createTestEntry('forgiving', {
        protocol: 'trippy',
        variants: join(data, 'predictions/trippy-label-maps.json'),
      }),
      createTestEntry('2.4', {
        protocol: 'unspaced',
        gold: join(data, 'multiwoz-2.4/test-states.json.gz'),
      }),
    ],
  },
  sgd: { path: 'sgd', evaluate: [DEV] },
};

/**
 * Writes a seeded fraction of both train and dev, to simulate scarce labels, and the full test
 * split.
 */
async function writeSubset(path: string, fraction: number, file: string): Promise<string> {
  const dialogs = await Array.fromAsync(dialogTable.rows(readDialogs(path)));
  const subset = SPLITS.flatMap((name) => {
    const splitDialogs = dialogs.filter(({ split }) => split === name);
    if (name === 'test') return splitDialogs;
    return createRandom(1)
      .toShuffled(splitDialogs)
      .slice(0, Math.ceil(splitDialogs.length * fraction));
  });
  await writeFile(file, subset.map(dialogToJson).join('\n'));
  return file;
}

const [row = '', ...flags] = process.argv.slice(2);
const [name = '', percent] = row.split(':');
const { path, domain, evaluate } = selectEntries(CORPORA, name)[0]![1];

await withTemporaryDirectory(async (directory) => {
  const corpusPath = join(data, path);
  const corpus = percent
    ? await writeSubset(corpusPath, Number(percent) / 100, join(directory, 'subset.jsonl'))
    : corpusPath;
  const run = createSlotflowCommand(
    ...['run', '--data', corpus, ...(domain ? ['--domains', domain] : [])],
    ...['--set', `evaluate=${JSON.stringify(evaluate)}`, ...flags],
  );
  const cost = await measureCommand(run, { cache: getCacheDirectory(), progress: true });
  const formatMinutes = (seconds: number): string => `${(seconds / 60).toFixed(1)} min`;
  console.log(cost.stdout);
  console.log(
    `${formatMinutes(cost.seconds)}, ${formatMinutes(cost.cpuSeconds)} of CPU time, ${Math.round(cost.megabytes)} MB`,
  );
});
