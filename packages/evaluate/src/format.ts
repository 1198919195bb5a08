/** Formats metrics as text for the terminal and the report. */
import type { ErrorKind } from './judge.js';
import type { Metrics } from './metrics.js';

export const ERROR_NAMES: Readonly<Record<ErrorKind, string>> = {
  missed: 'missed',
  spurious: 'spurious',
  wrongValue: 'wrong value',
};

export const ERROR_KINDS = Object.keys(ERROR_NAMES) as ErrorKind[];

/** Formats a fraction in [0, 1] as a percentage with two decimals. */
export function formatPercent(fraction: number): string {
  return (100 * fraction).toFixed(2);
}

/** Adds thousands separators. Avoids Intl, which is slow to load its locale data. */
export function formatCount(number: number): string {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatQuantity(number: number, noun: string): string {
  return `${formatCount(number)} ${noun}${number === 1 ? '' : 's'}`;
}

export function describeInterval({ interval: [low, high] }: Pick<Metrics, 'interval'>): string {
  return `95% interval ${formatPercent(low)} to ${formatPercent(high)}`;
}

/** Describes the round or frame counts from which the JGA was computed. */
export function describeBasis({
  correct,
  rounds,
  frames,
}: Pick<Metrics, 'correct' | 'rounds' | 'frames'>): string {
  const detail = `${formatCount(correct)} of ${formatQuantity(rounds, 'round')}`;
  return frames
    ? `mean of ${formatQuantity(frames.units, 'frame')}; ${detail} fully correct`
    : detail;
}

/** Describes the empty-state baseline and the JGA on non-empty rounds. */
export function describeBaseline({ emptyBaseline, nonEmpty, frames }: Metrics): string {
  const baseline = `Predicting nothing scores ${formatPercent(emptyBaseline)}.`;
  if (nonEmpty.rounds === 0) return `${baseline} Every gold state is empty.`;
  const basis = frames
    ? 'the non-empty frames'
    : formatQuantity(nonEmpty.rounds, 'non-empty round');
  return `${baseline} JGA is ${formatPercent(nonEmpty.jga)} on ${basis}.`;
}

function describeDuplicates({ dialogs, duplicateDialogs, withoutDuplicates }: Metrics): string[] {
  if (!duplicateDialogs) return [];
  const duplicates = `Duplicates of dialogs in an earlier split: ${formatCount(duplicateDialogs)} of ${formatQuantity(dialogs, 'dialog')}.`;
  if (!withoutDuplicates) return [`${duplicates} No held-out dialog remains to score.`];
  return [
    `${duplicates} JGA is ${formatPercent(withoutDuplicates.jga)} without them: ${describeBasis(withoutDuplicates)}, ${describeInterval(withoutDuplicates)}.`,
  ];
}

/** Returns the warnings that qualify the headline JGA. */
export function getWarnings(metrics: Metrics): string[] {
  const { missingRounds, missingDialogs, unlabelledRounds, extraRounds, extraDialogs } = metrics;
  const detail = missingDialogs > 0 ? ` (${formatQuantity(missingDialogs, 'entire dialog')})` : '';
  const sentences: [number, string][] = [
    [
      missingRounds,
      `Counted as wrong: ${formatQuantity(missingRounds, 'round')} with no prediction${detail}.`,
    ],
    [unlabelledRounds, `Not scored: ${formatQuantity(unlabelledRounds, 'unlabelled round')}.`],
    [
      extraDialogs,
      `Not scored: ${formatQuantity(extraDialogs, 'predicted dialog')} that the gold lacks.`,
    ],
    [
      extraRounds,
      `Not scored: ${formatQuantity(extraRounds, 'predicted round')} past a dialog's end. There should be one per user utterance.`,
    ],
  ];
  const counts = sentences.filter(([number]) => number > 0).map(([, sentence]) => sentence);
  return [
    ...(metrics.selectedWeights
      ? ['This split chose the weights, so its score is optimistic.']
      : []),
    ...(metrics.interval[0] <= metrics.emptyBaseline
      ? ['This score is not significantly better than predicting nothing.']
      : []),
    ...describeDuplicates(metrics),
    ...counts,
    ...describeUnseenDomains(metrics),
    ...(metrics.caveats ?? []),
  ];
}

/** Returns a warning if any round has a domain that is absent from train. */
function describeUnseenDomains({ rounds, seenDomains: seen }: Metrics): string[] {
  if (!seen) return [];
  const unseen = `Train lacks a domain of ${formatQuantity(rounds - seen.rounds, 'round')}.`;
  if (seen.rounds === 0) return [unseen];
  return [`${unseen} JGA is ${formatPercent(seen.jga)} on the other ${formatCount(seen.rounds)}.`];
}
