import { join } from 'node:path';

import { describe, expect, it } from 'vitest';

import { exportLines } from './export-lines.js';
import { createTempDirectory, getStates, readAllDialogs, readFile } from './files.fixture.js';
import { ingest } from './ingest.js';
import { readDialogs } from './read-dialogs.js';

const DATA = process.env.SLOTFLOW_DATA;
const getDataPath = (name) => join(DATA, name);
const WOZ = { train: [600, 2536], dev: [200, 830], test: [400, 1646] };

if (!DATA) console.warn('Skipping the tests on public corpora: SLOTFLOW_DATA is not set.');

describe.skipIf(!DATA)('the public corpora in SLOTFLOW_DATA', () => {
  it.each(
    [
      ['sim-m', { train: [384, 1973], dev: [120, 627], test: [264, 1364] }],
      ['sim-r-dev', { dev: [349, 1489] }],
      [
        'm2m-unified',
        { train: [1116, 6175], dev: [349, 1489], test: [775, 3436] },
        { domains: ['restaurant'] },
      ],
      ['multiwoz-2.1-tsv', { train: [7904, 54984], dev: [1000, 7371], test: [999, 7368] }],
      ['multiwoz-2.1-json', { dev: [999, 7365], test: [1000, 7372] }],
      ['multiwoz-2.2-stubs.zip', { test: [21, 21] }, { asSplit: 'test' }],
      ['woz-en', WOZ],
      ['woz-de', WOZ],
      ['convlab3-woz', WOZ],
      ['sgd', { train: [12174, 111878], dev: [2098, 19384] }],
    ].map(([name, counts, options]) => ({ name, counts, options })),
  )(
    '$name has its published dialogs and rounds, all labelled',
    async ({ name, counts, options }) => {
      const { splits } = await ingest(getDataPath(name), createTempDirectory(), options);
      const actual = Object.entries(splits).map(([split, entry]) => [
        split,
        [entry.dialogs, entry.labelledRounds],
      ]);
      expect(Object.fromEntries(actual)).toEqual(counts);
    },
  );

  /**
   * Counts the rounds whose states differ between `a` and `b`, which list the same dialogs in the
   * same order.
   */
  function countDifferingRounds(a, b) {
    const [left, right] = [a, b].map((dialogs) =>
      dialogs
        .toSorted((x, y) => x.split.localeCompare(y.split))
        .flatMap(getStates)
        .map((state) => JSON.stringify(state)),
    );
    expect(left).toHaveLength(right.length);
    return left.filter((state, i) => state !== right[i]).length;
  }

  it('reads the same Sim-M states from its original format and from ConvLab', async () => {
    const unified = await readAllDialogs(getDataPath('m2m-unified'), { domains: ['movie'] });
    expect(countDifferingRounds(await readAllDialogs(getDataPath('sim-m')), unified)).toBe(0);
  });

  it('reads the same WOZ states from its original format and from ConvLab, except in four rounds', async () => {
    expect(
      countDifferingRounds(
        await readAllDialogs(getDataPath('woz-en')),
        await readAllDialogs(getDataPath('convlab3-woz')),
      ),
    ).toBe(4);
  });

  it.each([
    'sim-m',
    'woz-de',
    'multiwoz-2.1-sample',
    'multiwoz-2.2-sample',
    'convlab3-samples',
    'sgd/dev/dialogues_008.json.gz',
  ])('reads the export of %s back unchanged', async (name) => {
    const lines = await Array.fromAsync(exportLines(readDialogs(getDataPath(name))));
    expect(await readFile('again.jsonl', lines.join(''))).toEqual(
      await readAllDialogs(getDataPath(name)),
    );
  });
});
