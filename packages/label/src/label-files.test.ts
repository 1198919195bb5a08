import { mkdtempDisposable, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import { createDialogs, createUserTurn } from './dialogs.fixture.js';
import { fitOntology } from './fit-ontology.js';
import { labelDialogs } from './label-dialogs.js';
import { readOntology, writeLabelFiles } from './label-files.js';
import { summarizeLabels } from './label-summary.js';

it('writes the files of the label stage, and summarizes them', async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'slotflow-label-'));
  const dialogs = createDialogs([createUserTurn('East please', { 'inn.area': 'East' })]);
  const getBatches = (split) =>
    dialogTable.batches(dialogs.map((dialog) => ({ ...dialog, split })));
  const ontology = await fitOntology(getBatches('train'));
  const roundCounts = [];
  await writeLabelFiles(directory.path, (split) => labelDialogs(getBatches(split), { ontology }), {
    ontology,
    splits: ['train', 'dev'],
    onProgress: (roundCount) => roundCounts.push(roundCount),
  });

  expect(roundCounts).toEqual([1, 2]);
  expect(await readOntology(directory.path)).toEqual(ontology);
  expect((await readdir(join(directory.path, 'labelled'))).sort().join(' ')).toBe(
    'dev.arrow dev.conll dev.jsonl scores.json train.arrow train.conll train.jsonl',
  );
  const { tables, tags } = await summarizeLabels(directory.path);
  expect(tables[0].rows.at(-1)).toEqual(['dev', '1', '1', '100.0%']);
  expect([...tags]).toEqual([['East please', [{ start: 0, end: 4, type: 'area' }]]]);
});
