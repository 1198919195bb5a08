/** Scores a trained model on several splits, using metadata about its training data. */
import type { Batch, Dialog, Prediction, SlotName, Source, Split } from '@slotflow/core';

import { evaluate } from './evaluate.js';
import { getMultiwozKey } from './multiwoz.js';
import type { NamedEvaluation } from './report/input.js';
import type { ScoreOptions } from './score.js';

export interface PlannedEvaluation {
  /** The evaluation's key in metrics.json. */
  readonly name: string;
  readonly split: Split;
  readonly gold: Source<Batch<Dialog>>;
  readonly options: ScoreOptions;
}

export interface EvaluateRunOptions extends Pick<ScoreOptions, 'signal'> {
  /** The model's caveats, which are attached to every score. */
  readonly caveats?: readonly string[];
  readonly trainSlots: readonly SlotName[];
  /** Whether train has this value for the slot, such as label's `createSeenInTrainPredicate(ontology)`. */
  readonly isSeen: (slot: SlotName, value: string) => boolean;
  /** By split, the ids of the dialogs that duplicate a dialog of an earlier split. */
  readonly duplicateIds?: Partial<Record<Split, ReadonlySet<string>>>;
}

/** Runs each of `evaluations`. Dev scores are marked with `selectedWeights`. */
export async function evaluateRun(
  evaluations: readonly PlannedEvaluation[],
  getPredictions: (split: Split) => Source<Batch<Prediction>>,
  { trainSlots, isSeen, duplicateIds, caveats, signal }: EvaluateRunOptions,
): Promise<NamedEvaluation[]> {
  // External gold may spell a MultiWOZ slot differently from train.
  const slotsByMultiwozKey = new Map(trainSlots.map((slot) => [getMultiwozKey(slot), slot]));
  slotsByMultiwozKey.delete(undefined);
  const isSeenInTrain = (slot: SlotName, value: string): boolean =>
    isSeen(slot, value) || isSeen(slotsByMultiwozKey.get(getMultiwozKey(slot)) ?? slot, value);
  const trainDomains = new Set(trainSlots.map(({ domain }) => domain));
  return Array.fromAsync(evaluations, async ({ name, split, gold, options }) => ({
    name,
    evaluation: await evaluate(gold, getPredictions(split), {
      ...options,
      seen: isSeenInTrain,
      trainDomains,
      caveats,
      duplicateIds: duplicateIds?.[split],
      selectedWeights: split === 'dev',
      signal,
    }),
  }));
}
