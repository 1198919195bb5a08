import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { expect, it } from 'vitest';
import { parse } from 'yaml';

import { readSweepGrid } from './sweep-grid.js';

async function parseGrid(text) {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'slotflow-grid-'));
  const file = join(directory.path, 'grid.yaml');
  await writeFile(file, text);
  return await readSweepGrid(file, (bytes) => parse(bytes.toString()));
}

it('builds the Cartesian product of the axes, and preserves the type of each value', async () => {
  const { cells, seeds, test } = await parseGrid(`
    data: [a.csv, [b, c]]
    variants: { base: null, plain: { label.tagger: none } }
    set: { train.epochs: [1, 2], ingest.splitBy: '007' }
    seeds: [3, 4]`);
  expect([cells.length, seeds, test]).toEqual([8, [3, 4], false]);
  expect(new Set(cells.map(({ labels }) => JSON.stringify(labels))).size).toBe(8);
  expect(cells.at(-1)).toMatchObject({
    data: ['b', 'c'],
    recipe: 'quick',
    set: ['label.tagger="none"', 'train.epochs=2', 'ingest.splitBy="007"'],
  });
});

const hundredValues = JSON.stringify([...Array(100).keys()]);

it.each([
  ['', 'expected object'],
  ['seed: [1]', 'Unrecognized key: "seed"'],
  ['seeds: [1, 1]', 'seeds: a value is listed twice'],
  ['recipes: []', 'recipes: Too small'],
  ['set: {seed: [1, 2]}', 'list seeds under `seeds`'],
  ['{set: {a: 1}, variants: {v: {a: 2}}}', '"a" is under `set` and in the variant "v"'],
  [
    `set: {a: ${hundredValues}, b: ${hundredValues}, c: ${hundredValues}, d: ${hundredValues}}`,
    'at most 10000',
  ],
])('rejects invalid sweep file %#, and names the file', async (text, cause) => {
  await expect(parseGrid(text)).rejects.toThrow(new RegExp(`grid.yaml: .*${cause}`));
});
