import { createHash } from 'node:crypto';

import {
  type Batch,
  type Dialog,
  dialogTable,
  dialogToJson,
  getRounds,
  InputError,
  quoteText,
  type Source,
} from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

export interface DatasetSummary {
  readonly rounds: number;
  readonly labelled: number;
  /** A hash of the dialogs' content, which identifies the run that a checkpoint belongs to. */
  readonly digest: string;
}

/** Scans the dialogs once before training, so that data errors are reported early. */
export async function scanDataset(
  dialogs: Source<Batch<Dialog>>,
  split: 'train' | 'dev',
): Promise<DatasetSummary> {
  const hash = createHash('sha256');
  let [rounds, labelled] = [0, 0];
  for await (const dialog of dialogTable.rows(dialogs)) {
    if (split === 'train' && dialog.split !== 'train') {
      throw new InputError({
        record: `id ${quoteText(dialog.id)}`,
        cause: `a ${dialog.split} dialog is in the training data`,
        remedy: 'Pass only the train split.',
      });
    }
    hash.update(dialogToJson(dialog));
    rounds += getRounds(dialog).length;
    labelled += getRounds(dialog).filter(({ state }) => state).length;
  }
  if (labelled === 0) {
    throw new InputError({
      cause: `no ${split} round has a state, so there is nothing to learn from`,
      remedy: `Add a state to the user turns of some ${split} dialogs.`,
    });
  }
  return { rounds, labelled, digest: hash.digest('hex') };
}

export function checkOntology({ slots }: Ontology): void {
  if (slots.length > 0) return;
  throw new InputError({
    cause: 'no state in the train split sets a slot, so there is nothing to learn',
    remedy: 'Add a state to the user turns of some train dialogs.',
  });
}
