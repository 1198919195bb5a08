import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { dialogSchema, dialogTable, predictionTable, stateTreeSchema } from '@slotflow/core';
import { onTestFinished } from 'vitest';

/** Creates gold dialogs from `{id: [state tree, or undefined for an unlabelled round]}`. */
export function createGold(dialogs, split = 'test') {
  return createNativeGold(
    Object.entries(dialogs).map(([id, states]) => ({
      id,
      split,
      turns: states.flatMap((state) => [
        { speaker: 'user', text: 'Something else, please', state },
        { speaker: 'system', text: 'Noted' },
      ]),
    })),
  );
}

export function createNativeGold(dialogs) {
  return dialogTable.batches(dialogs.map((dialog) => dialogSchema.parse(dialog)));
}

export function createPredictions(dialogs, split = undefined) {
  return predictionTable.batches(
    Object.entries(dialogs).map(([id, states]) => ({
      id,
      split,
      rounds: states.map((state) => ({ state: stateTreeSchema.parse(state) })),
    })),
  );
}

export const createFerryState = (slots) => ({ ferry: slots });

/**
 * Writes a file that is removed when the test ends. `content` is serialized as JSON unless it is a
 * string or bytes.
 */
export function writeTemporaryFile(content, name = 'states.json') {
  const directory = mkdtempSync(join(tmpdir(), 'slotflow-evaluate-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const raw = typeof content === 'string' || content instanceof Uint8Array;
  writeFileSync(join(directory, name), raw ? content : JSON.stringify(content, null, 1));
  return join(directory, name);
}
