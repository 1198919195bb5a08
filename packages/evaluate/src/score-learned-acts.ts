import {
  type Batch,
  createRowStage,
  type Dialog,
  dialogTable,
  type Prediction,
  type Source,
} from '@slotflow/core';
import { z } from 'zod';

import { type ActMetrics, scoreActs } from './score-acts.js';

/** Scores acts in EDC's training representation, which the recipe's `pack` settings determine. */
export async function scoreLearnedActs(
  gold: Source<Batch<Dialog>>,
  predictions: Source<Batch<Prediction>>,
  pack?: unknown,
): Promise<ActMetrics> {
  // Imported on demand, because scoring states does not need the module.
  const { getActPath, getTrainingActs, treeSettingsSchema } = await import('@slotflow/pack');
  const settings = z.object(treeSettingsSchema.shape).parse(pack ?? {});
  const normalizeActs = createRowStage(dialogTable, dialogTable, (dialog) => {
    const acts = getTrainingActs(dialog, settings);
    return {
      ...dialog,
      turns: dialog.turns.map((turn, index) => ({ ...turn, acts: acts[index] })),
    };
  });
  return scoreActs(normalizeActs(gold), predictions, (act) => getActPath(act, settings));
}
