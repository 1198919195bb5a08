import type { Dialog, Prediction, RowInput, Split } from '@slotflow/core';

import type { Judgement } from './judge.js';
import { countMetrics, type Metrics } from './metrics.js';
import type { ProtocolName } from './protocols/table.js';
import { computeBootstrapInterval, computePairedPValue, type Interval } from './resample.js';
import { judgeSystems, type ScoreOptions } from './score.js';

export interface ChangedDialog {
  readonly id: string;
  readonly split: Split;
  /** The 1-based numbers of the rounds that only B predicts correctly. */
  readonly fixed: readonly number[];
  /** The numbers of the rounds that only A predicts correctly. */
  readonly broken: readonly number[];
}

export interface Comparison {
  readonly protocol: ProtocolName;
  readonly a: Metrics;
  readonly b: Metrics;
  /** B's JGA minus A's JGA. */
  readonly difference: number;
  /** The 95% bootstrap interval of `difference`, over dialogs. */
  readonly interval: Interval;
  /** The two-sided p-value of a paired permutation test over dialogs. */
  readonly pValue: number;
  /** The dialogs on which A and B differ, sorted by B's net gain, descending. */
  readonly changedDialogs: readonly ChangedDialog[];
}

/**
 * Scores systems `a` and `b` on the same gold, and tests whether their difference is significant.
 */
export async function compare(
  gold: RowInput<Dialog>,
  a: RowInput<Prediction>,
  b: RowInput<Prediction>,
  options: ScoreOptions = {},
): Promise<Comparison> {
  const [before, after] = (await judgeSystems(gold, [a, b], options)) as [Judgement, Judgement];
  const gains = after.dialogs.map(({ credit, units }, index) => ({
    credit: credit - before.dialogs[index]!.credit,
    units,
  }));
  const { seed = 0 } = options;
  const metrics = { a: countMetrics(before, options), b: countMetrics(after, options) };
  return {
    protocol: before.protocol,
    ...metrics,
    difference: metrics.b.jga - metrics.a.jga,
    interval: computeBootstrapInterval(gains, seed, -1),
    pValue: computePairedPValue(
      gains.map(({ credit }) => credit),
      seed,
    ),
    changedDialogs: findChangedDialogs(before, after),
  };
}

export function computeNetGain({ fixed, broken }: ChangedDialog): number {
  return fixed.length - broken.length;
}

function findChangedDialogs(before: Judgement, after: Judgement): ChangedDialog[] {
  return after.dialogs
    .map(({ dialog: { id, split }, rounds }, index) => {
      const baselineRounds = before.dialogs[index]!.rounds;
      const findChangedRounds = (correct: boolean): number[] =>
        rounds
          .filter((round, i) => round.correct === correct && baselineRounds[i]!.correct !== correct)
          .map(({ number }) => number);
      return { id, split, fixed: findChangedRounds(true), broken: findChangedRounds(false) };
    })
    .filter(({ fixed, broken }) => fixed.length + broken.length > 0)
    .sort((x, y) => computeNetGain(y) - computeNetGain(x));
}
