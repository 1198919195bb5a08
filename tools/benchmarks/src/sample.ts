import { join } from 'node:path';

import { createRandom, type Dialog, dialogTable } from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';

/** Reads MultiWOZ train in a seeded random order, so that any prefix is a random sample. */
export async function readShuffledTrain(data: string): Promise<Dialog[]> {
  const train = readDialogs(join(data, 'multiwoz-2.1-tsv'), { split: 'train' });
  return createRandom(1).toShuffled(await Array.fromAsync(dialogTable.rows(train)));
}
