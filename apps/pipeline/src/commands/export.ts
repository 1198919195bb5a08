import { once } from 'node:events';

import type { Split } from '@slotflow/core';
import { exportLines } from '@slotflow/ingest';

import { withContext } from '../context.js';
import type { ReadingFlags } from '../flags.js';
import { streamDialogs } from '../reading.js';
import { loadReadingRecipe } from '../recipe/reading-recipe.js';
import { writeLine } from '../summary.js';

export function exportDialogs(
  names: string[],
  flags: ReadingFlags & { split?: Split },
): Promise<void> {
  return withContext({}, async (context) => {
    const { split } = flags;
    const { ingest } = await loadReadingRecipe(flags);
    let isEmpty = true;
    for await (const line of exportLines(
      await streamDialogs(names, { ...ingest, split }, context),
    )) {
      isEmpty = false;
      writeLine(line);
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    }
    if (isEmpty && split) context.reporter.note(`The data has no ${split} split.`);
  });
}
