import { isJsonObject, replaceBigints, stateToTree } from '@slotflow/core';
import { z } from 'zod';

import type { InputFile } from '../files/input-file.js';
import { readArrowFileRows } from '../records/arrow.js';
import type { RawRecord } from '../records/raw-record.js';

const stateListSchema = z.array(
  z.object({ domain: z.string(), slot: z.string(), values: z.array(z.string()) }),
);

/**
 * Reads the rows of an Arrow file in the JSON Lines representation: state trees, and no bigints.
 */
export async function readArrowStateRecords(file: InputFile): Promise<RawRecord[]> {
  const batches = await Array.fromAsync(readArrowFileRows(file), (records) =>
    records.map(({ location, value }) => {
      const row = JSON.parse(JSON.stringify(value, replaceBigints)) as Record<string, unknown>;
      for (const round of [row.rounds].flat().filter(isJsonObject)) {
        const { data } = stateListSchema.safeParse(round.state);
        if (data) round.state = stateToTree(data);
      }
      return { location, value: row };
    }),
  );
  return batches.flat();
}
