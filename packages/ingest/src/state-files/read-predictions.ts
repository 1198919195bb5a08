import {
  type Batch,
  createRowSource,
  InputError,
  type Prediction,
  predictionTable,
  type Source,
} from '@slotflow/core';

import { readStateFile } from './state-file.js';

/**
 * Reads any system's predictions from JSON, JSON Lines or Arrow, optionally gzipped. The format is
 * detected from content.
 */
export function readPredictions(file: string): Source<Batch<Prediction>> {
  return createRowSource(predictionTable, async () =>
    (await readStateFile(file)).map(({ location, id, split, states, extras }) => ({
      id,
      split,
      rounds: states.map((state, index) => {
        if (state) return { state, ...extras[index] };
        throw new InputError({
          file,
          record: `${location}, round ${index + 1}`,
          cause: 'it has no "state"',
          remedy: 'Give every round one; write {"state": {}} where nothing is set.',
        });
      }),
    })),
  );
}
