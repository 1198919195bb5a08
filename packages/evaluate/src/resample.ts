/** Resamples entire dialogs, because errors within a dialog are correlated. */
import { createRandom } from '@slotflow/core';

import type { CreditTotal } from './judge.js';

/** A 95% interval. */
export type Interval = readonly [low: number, high: number];

const BOOTSTRAP_DRAWS = 1000;

export function divideOrZero(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : numerator / denominator;
}

export function sumCredits(totals: readonly CreditTotal[]): CreditTotal {
  return {
    credit: totals.reduce((sum, { credit }) => sum + credit, 0),
    units: totals.reduce((sum, { units }) => sum + units, 0),
  };
}

/**
 * The Bayesian bootstrap of total credit over total units, with one extra dialog of mean length. It
 * scores `minScore` for the lower bound and 1 for the upper, which accounts for outcomes that a
 * small or uniform sample lacks. For one-round dialogs this is the Clopper-Pearson interval. The
 * order of `totals` is irrelevant.
 */
export function computeBootstrapInterval(
  totals: readonly CreditTotal[],
  seed: number,
  minScore = 0,
): Interval {
  const sorted = totals
    .filter(({ units }) => units > 0)
    .sort((a, b) => a.units - b.units || a.credit - b.credit);
  if (sorted.length === 0) return [minScore, 1];
  const credits = Float64Array.from(sorted, ({ credit }) => credit);
  const units = Float64Array.from(sorted, (entry) => entry.units);
  const meanUnits = sumCredits(sorted).units / sorted.length;
  const random = createRandom('bootstrap', seed);
  const lowerDraws = new Float64Array(BOOTSTRAP_DRAWS);
  const upperDraws = new Float64Array(BOOTSTRAP_DRAWS);
  for (let draw = 0; draw < BOOTSTRAP_DRAWS; draw++) {
    // Weights are exponential. The extra dialog's is stratified, to lower the sampling error.
    const extraUnits = -Math.log((draw + 0.5) / BOOTSTRAP_DRAWS) * meanUnits;
    let credit = 0;
    let total = 0;
    for (let i = 0; i < units.length; i++) {
      const weight = -Math.log(1 - random.next());
      credit += weight * credits[i]!;
      total += weight * units[i]!;
    }
    lowerDraws[draw] = (credit + minScore * extraUnits) / (total + extraUnits);
    upperDraws[draw] = (credit + extraUnits) / (total + extraUnits);
  }
  const tail = BOOTSTRAP_DRAWS * 0.025;
  return [lowerDraws.sort()[tail]!, upperDraws.sort()[BOOTSTRAP_DRAWS - 1 - tail]!];
}

const PERMUTATION_DRAWS = 2 ** 14;

/** The tolerance within which two sums of partial credit count as equal. */
const EPSILON = 1e-9;

/**
 * Returns the two-sided p-value of a paired permutation test: the fraction of within-dialog swaps
 * of the two systems whose absolute total difference is at least the observed one. Exact for up to
 * 14 differences.
 */
export function computePairedPValue(differences: readonly number[], seed: number): number {
  const changes = differences.filter((d) => Math.abs(d) > EPSILON).sort((a, b) => a - b);
  const observed = Math.abs(changes.reduce((sum, d) => sum + d, 0)) - EPSILON;
  const exact = 2 ** changes.length <= PERMUTATION_DRAWS;
  const draws = exact ? 2 ** changes.length : PERMUTATION_DRAWS;
  const random = createRandom('permutation', seed);
  // Draw 0 swaps nothing, which keeps a sampled p-value above zero.
  let extremeCount = 1;
  for (let draw = 1; draw < draws; draw++) {
    let total = 0;
    let swaps = draw;
    for (let i = 0; i < changes.length; i++) {
      if (!exact && i % 16 === 0) swaps = random.nextInt(2 ** 16);
      total += (swaps >> (i % 16)) & 1 ? -changes[i]! : changes[i]!;
    }
    if (Math.abs(total) >= observed) extremeCount++;
  }
  return extremeCount / draws;
}
