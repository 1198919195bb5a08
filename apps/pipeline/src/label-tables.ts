import { SPLITS } from '@slotflow/core';
import { readLabelScores, tabulateLabelScores } from '@slotflow/label';

import { formatColumns, printLines } from './summary.js';

export async function printLabelTables(directory: string, devOnly = false): Promise<void> {
  const splits = SPLITS.filter((split) => !devOnly || split !== 'test');
  const tables = tabulateLabelScores(await readLabelScores(directory), splits);
  printLines(...tables.flatMap(({ title, rows }) => [title, ...formatColumns(rows), '']));
}
