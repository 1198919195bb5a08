import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { dialogTable, readArrowFiles } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { expect, it } from 'vitest';

import { packDialogs } from './pack-dialogs.js';
import { getPackPath, readPackCounts, writePackFiles } from './pack-files.js';
import { packedTable } from './packed-batch.js';
import { fitPacking } from './packing.js';

it('writes each batch, and the sums of their counts', async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'slotflow-pack-'));
  const dialogs = dialogTable.batches(
    ['east', 'west'].map((area) => ({
      id: area,
      split: 'train',
      turns: [
        {
          speaker: 'user',
          text: `the ${area}`,
          state: [{ domain: 'inn', slot: 'area', values: [area] }],
        },
      ],
    })),
  );
  const ontology = await fitOntology(dialogs);
  const labelled = labelDialogs(dialogs, { ontology });
  const packing = await fitPacking(labelled, ontology);
  const batches = packDialogs(labelled, { ontology, packing });
  await writePackFiles(directory.path, () => batches, { packing, splits: ['train'] });

  const stored = readArrowFiles([join(directory.path, getPackPath('train'))], packedTable);
  expect(await Array.fromAsync(packedTable.rows(stored))).toEqual(
    await Array.fromAsync(packedTable.rows(batches)),
  );
  expect(await readPackCounts(directory.path)).toMatchObject({
    train: { batches: 1, rounds: 2, unreachable: 0 },
  });
});
