import { hash } from 'node:crypto';

import { type Dialog, dialogTable, getRounds, readAllRows, type RowInput } from '@slotflow/core';

/** A SHA-256 digest of the dialog ids and states, independent of text and of dialog and slot order. */
export async function digestGold(gold: RowInput<Dialog>, signal?: AbortSignal): Promise<string> {
  const dialogDigests = (await readAllRows(dialogTable, gold, signal)).map((dialog) => {
    const states = getRounds(dialog).map(({ state }) =>
      state?.map(({ domain, slot, values }) => JSON.stringify([domain, slot, values])).sort(),
    );
    return hash('sha256', JSON.stringify([dialog.id, states]));
  });
  return hash('sha256', dialogDigests.sort().join());
}
