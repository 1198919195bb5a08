import {
  type Act,
  type Dialog,
  dialogTable,
  InputError,
  normalizeValue,
  type Prediction,
  predictionTable,
  readAllRows,
  type RowInput,
} from '@slotflow/core';

import { alignPredictions } from './align.js';
import { divideOrZero } from './resample.js';

/**
 * Scores over the rounds whose gold has acts. An act is correct if its domain, intent, slot and
 * value all match.
 */
export interface ActScore {
  readonly rounds: number;
  /** The fraction of rounds whose set of acts matches exactly. */
  readonly exact: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

/**
 * `userActs` or `systemActs` is absent if no round has both gold and predicted acts for that
 * speaker.
 */
export type ActMetrics = Partial<Record<Side, ActScore>>;

const SIDES = ['userActs', 'systemActs'] as const;
type Side = (typeof SIDES)[number];

/** For each round, the acts of the user's utterance and of the reply after it. */
function groupActsByRound({ turns }: Dialog): Partial<Record<Side, readonly Act[]>>[] {
  const rounds: Partial<Record<Side, readonly Act[]>>[] = [];
  for (const { speaker, acts } of turns) {
    const last = rounds.at(-1);
    if (speaker === 'user') rounds.push({ userActs: acts });
    else if (last && acts) last.systemActs = [...(last.systemActs ?? []), ...acts];
  }
  return rounds;
}

/**
 * `getActKey` returns the strings by which acts are compared. Default: all four fields, normalized.
 */
export async function scoreActs(
  gold: RowInput<Dialog>,
  predictions: RowInput<Prediction>,
  getActKey = ({ domain, intent, slot, value }: Act): readonly string[] =>
    [domain, intent, slot, value].map(normalizeValue),
): Promise<ActMetrics> {
  const dialogs = await readAllRows(dialogTable, gold);
  const paired = alignPredictions(
    dialogs,
    await readAllRows(predictionTable, predictions),
  ).predictions;
  const toKeySet = (acts: readonly Act[] = []): Set<string> =>
    new Set(acts.map((act) => JSON.stringify(getActKey(act))));
  const metrics: ActMetrics = {};
  for (const side of SIDES) {
    if (!paired.some((prediction) => prediction?.rounds.some((round) => round[side]))) continue;
    let [rounds, exact, correctCount, goldCount, predictedCount] = [0, 0, 0, 0, 0];
    dialogs.forEach((dialog, index) => {
      groupActsByRound(dialog).forEach((round, number) => {
        if (!round[side]) return;
        const predicted = paired[index]?.rounds[number]?.[side];
        const [goldKeys, predictedKeys] = [toKeySet(round[side]), toKeySet(predicted)];
        const matchCount = [...predictedKeys].filter((key) => goldKeys.has(key)).length;
        rounds++;
        if (predicted && matchCount === goldKeys.size && matchCount === predictedKeys.size) exact++;
        [correctCount, goldCount, predictedCount] = [
          correctCount + matchCount,
          goldCount + goldKeys.size,
          predictedCount + predictedKeys.size,
        ];
      });
    });
    if (rounds === 0) continue;
    metrics[side] = {
      rounds,
      exact: exact / rounds,
      precision: divideOrZero(correctCount, predictedCount),
      recall: divideOrZero(correctCount, goldCount),
      f1: divideOrZero(2 * correctCount, predictedCount + goldCount),
    };
  }
  if (Object.keys(metrics).length > 0) return metrics;
  throw new InputError({
    cause: 'no round has both gold and predicted acts',
    remedy: 'Predict with --acts, and score against a corpus that has acts.',
  });
}
