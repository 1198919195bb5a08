import {
  type Batch,
  type Dialog,
  dialogTable,
  dialogToJson,
  InputError,
  quoteText,
  SPLITS,
  toBatches,
} from '@slotflow/core';

import { addCarryover, isChangesOnly, NO_CARRYOVER } from './changes-only.js';
import { IdTable } from './id-table.js';

/**
 * Yields native JSON Lines, one newline-terminated string per dialog. `ingest` reads them back
 * unchanged.
 */
export async function* exportLines(
  input: AsyncIterable<Batch<Dialog>> | readonly Dialog[],
): AsyncGenerator<string> {
  const source = Symbol.asyncIterator in input ? input : toBatches(dialogTable, input);
  const splitById = new IdTable();
  let carryover = NO_CARRYOVER;
  for await (const batch of source) {
    for (const dialog of dialogTable.toRows(batch)) {
      const previousSplit =
        SPLITS[splitById.update(dialog.id, () => SPLITS.indexOf(dialog.split) + 1) - 1];
      if (previousSplit) {
        throw new InputError({
          record: `id ${quoteText(dialog.id)}`,
          cause: `a ${previousSplit} dialog and a ${dialog.split} dialog share this id, and would collide in one output`,
          remedy: 'Export one split at a time with --split.',
        });
      }
      const json = dialogToJson(dialog);
      const next = addCarryover(carryover, dialog.turns);
      // Declare full states on a dialog that would otherwise trigger the changes-only heuristic.
      if (isChangesOnly(next)) yield `${json.slice(0, -1)},"states":"full"}\n`;
      else {
        carryover = next;
        yield `${json}\n`;
      }
    }
  }
}
