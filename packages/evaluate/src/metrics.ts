/** Aggregates verdicts into the values of metrics.json. Fractions are in [0, 1], and 0 / 0 is 0. */
import type { SlotName } from '@slotflow/core';

import { type Calibration, computeCalibration } from './calibration.js';
import {
  type CreditTotal,
  type DialogVerdict,
  type ErrorKind,
  hasGoldValue,
  type Judgement,
  type RoundVerdict,
  type SlotVerdict,
} from './judge.js';
import type { ProtocolName } from './protocols/table.js';
import { computeBootstrapInterval, divideOrZero, type Interval, sumCredits } from './resample.js';
import { SlotMap } from './slot-map.js';

export interface JointScore {
  readonly jga: number;
  readonly correct: number;
  readonly rounds: number;
}

/** Counts of (round, slot) pairs. A wrong value lowers both precision and recall. */
export interface SlotScore extends Readonly<Record<ErrorKind | 'right', number>> {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
}

/** The number of gold values over all rounds, and the number predicted correctly. */
export interface ValueScore {
  readonly values: number;
  readonly correct: number;
  readonly accuracy: number;
}

export interface Metrics extends JointScore {
  readonly protocol: ProtocolName;
  /** The 95% bootstrap interval of `jga`, over dialogs. */
  readonly interval: Interval;
  /** The JGA of a system that predicts the empty state in every round. */
  readonly emptyBaseline: number;
  /** The score over the rounds whose gold sets a scored slot. */
  readonly nonEmpty: JointScore;
  /** Present if this split selected the model's weights, which biases its score upwards. */
  readonly selectedWeights?: true;
  /** The number of scored dialogs in `duplicateIds`. Omitted if zero. */
  readonly duplicateDialogs?: number;
  /**
   * The score over the non-duplicate dialogs. Present only if there are both duplicates and
   * non-duplicates.
   */
  readonly withoutDuplicates?: JointScore & { readonly interval: Interval };
  /** Present only under `sgd`, whose `jga` is `credit / units` over service frames. */
  readonly frames?: { readonly credit: number; readonly units: number };
  /** Reasons why the score may differ from the public scorer's, such as missing inputs. */
  readonly caveats?: readonly string[];
  /** The number of dialogs with a labelled round. */
  readonly dialogs: number;
  /** The number of labelled rounds with no prediction. They count as incorrect in `rounds`. */
  readonly missingRounds: number;
  readonly missingDialogs: number;
  /** The number of rounds with no gold state. They are excluded from all other metrics. */
  readonly unlabelledRounds: number;
  /** Predictions with no matching gold, excluded from all other metrics. */
  readonly extraRounds: number;
  readonly extraDialogs: number;
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  readonly errors: Readonly<Record<ErrorKind, { new: number; inherited: number }>>;
  /** Present only if the predictions have a confidence. */
  readonly calibration?: Calibration;
  readonly seen?: ValueScore;
  readonly unseen?: ValueScore;
  /**
   * The score over the rounds whose gold domains all occur in train. Present only if some round has
   * an unseen domain.
   */
  readonly seenDomains?: JointScore;
  /**
   * A domain's JGA is over the rounds in which the gold or the prediction sets one of its slots.
   */
  readonly byDomain: readonly ({ readonly domain: string } & JointScore & SlotScore)[];
  readonly bySlot: readonly (SlotName & SlotScore)[];
  /** `round` is the 1-based index of the user utterance. */
  readonly byRound: readonly ({ readonly round: number } & JointScore)[];
}

export interface MetricsOptions {
  /** Whether `value` occurs in train for `slot`. Both use the gold spelling. */
  readonly seen?: ((slot: SlotName, value: string) => boolean) | undefined;
  /** The domains that occur in train. */
  readonly trainDomains?: ReadonlySet<string> | undefined;
  /** The gold or predicted ids of dialogs whose text occurs in a split used for training. */
  readonly duplicateIds?: ReadonlySet<string> | undefined;
  /** Whether the scored split selected the model's weights. */
  readonly selectedWeights?: boolean | undefined;
  /** The resampling seed. Default 0. */
  readonly seed?: number | undefined;
}

export function countMetrics(judgement: Judgement, options: MetricsOptions): Metrics {
  const { seen, trainDomains, duplicateIds, selectedWeights, seed = 0 } = options;
  const dialogs = judgement.dialogs.filter(({ rounds }) => rounds.length > 0);
  const rounds = dialogs.flatMap((dialog) => dialog.rounds);
  const calibration = computeCalibration(dialogs);
  const total = sumCredits(dialogs);
  const nonEmptyTotal = sumCredits(dialogs.map(({ nonEmpty }) => nonEmpty));
  const { bySlot, errors } = countSlots(rounds);
  const { precision, recall, f1 } = computeSlotScore(bySlot);
  const slotsByDomain = new Map(bySlot.map(({ domain }) => [domain, [] as SlotScore[]]));
  for (const slot of bySlot) slotsByDomain.get(slot.domain)!.push(slot);
  return {
    protocol: judgement.protocol,
    ...countJointScore(total, rounds),
    interval: computeBootstrapInterval(dialogs, seed),
    emptyBaseline: divideOrZero(total.units - nonEmptyTotal.units, total.units),
    nonEmpty: countJointScore(
      nonEmptyTotal,
      rounds.filter(({ slots }) => hasGoldValue(slots)),
    ),
    ...(selectedWeights && { selectedWeights }),
    ...(duplicateIds && countDuplicates(dialogs, duplicateIds, seed)),
    ...(judgement.byFrame && { frames: total }),
    ...(judgement.caveats.length > 0 && { caveats: judgement.caveats }),
    dialogs: dialogs.length,
    missingRounds: rounds.filter(({ missing }) => missing).length,
    missingDialogs: dialogs.filter(({ prediction }) => !prediction).length,
    unlabelledRounds: sumField(judgement.dialogs, 'unlabelledRounds'),
    extraRounds: sumField(judgement.dialogs, 'extraRounds'),
    extraDialogs: judgement.extraDialogs,
    precision,
    recall,
    f1,
    errors,
    ...(calibration && { calibration }),
    ...(seen && countSeenValues(rounds, seen)),
    ...(trainDomains && countSeenDomains(rounds, trainDomains)),
    byDomain: countDomains(rounds).map((domain) => ({
      ...domain,
      ...computeSlotScore(slotsByDomain.get(domain.domain)!),
    })),
    bySlot,
    byRound: countRoundNumbers(rounds),
  };
}

function countJointScore(
  { credit, units }: CreditTotal,
  rounds: readonly RoundVerdict[],
): JointScore {
  return {
    jga: divideOrZero(credit, units),
    correct: rounds.filter(({ correct }) => correct).length,
    rounds: rounds.length,
  };
}

function countDuplicates(
  dialogs: readonly DialogVerdict[],
  duplicateIds: ReadonlySet<string>,
  seed: number,
): Pick<Metrics, 'duplicateDialogs' | 'withoutDuplicates'> {
  const uniqueDialogs = dialogs.filter(
    ({ dialog, prediction }) =>
      !duplicateIds.has(dialog.id) && !(prediction && duplicateIds.has(prediction.id)),
  );
  const duplicateDialogs = dialogs.length - uniqueDialogs.length;
  if (duplicateDialogs === 0) return {};
  if (uniqueDialogs.length === 0) return { duplicateDialogs };
  return {
    duplicateDialogs,
    withoutDuplicates: {
      ...countJointScore(
        sumCredits(uniqueDialogs),
        uniqueDialogs.flatMap(({ rounds }) => rounds),
      ),
      interval: computeBootstrapInterval(uniqueDialogs, seed),
    },
  };
}

/** Returns the slots that have errors, sorted by descending error count. */
export function sortSlotsByErrors({ bySlot }: Metrics): Metrics['bySlot'] {
  const countErrors = (slot: SlotScore): number => slot.missed + slot.spurious + slot.wrongValue;
  return bySlot
    .filter((slot) => countErrors(slot) > 0)
    .sort((a, b) => countErrors(b) - countErrors(a));
}

function sumField<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return rows.reduce((total, row) => total + row[key], 0);
}

/** Compares by code unit, so that the order is the same in every locale. */
function compareStrings(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function computeSlotScore(counts: readonly Record<ErrorKind | 'right', number>[]): SlotScore {
  const right = sumField(counts, 'right');
  const missed = sumField(counts, 'missed');
  const spurious = sumField(counts, 'spurious');
  const wrongValue = sumField(counts, 'wrongValue');
  const predicted = right + wrongValue + spurious;
  const gold = right + wrongValue + missed;
  return {
    precision: divideOrZero(right, predicted),
    recall: divideOrZero(right, gold),
    f1: divideOrZero(2 * right, predicted + gold),
    right,
    missed,
    spurious,
    wrongValue,
  };
}

function countSlots(rounds: readonly RoundVerdict[]): Pick<Metrics, 'bySlot' | 'errors'> {
  const counts = new SlotMap((name) => ({ name, right: 0, missed: 0, spurious: 0, wrongValue: 0 }));
  const errors = {
    missed: { new: 0, inherited: 0 },
    spurious: { new: 0, inherited: 0 },
    wrongValue: { new: 0, inherited: 0 },
  };
  for (const { slots } of rounds) {
    for (const { name, error, inherited } of slots) {
      counts.getOrCreate(name)[error ?? 'right']++;
      if (error) errors[error][inherited ? 'inherited' : 'new']++;
    }
  }
  const bySlot = counts
    .values()
    .map((count) => ({ ...count.name, ...computeSlotScore([count]) }))
    .sort((a, b) => compareStrings(a.domain, b.domain) || compareStrings(a.slot, b.slot));
  return { bySlot, errors };
}

/** Accumulates JGA for groups of rounds, by key. */
class JointCounter<Key> {
  private readonly counts = new Map<Key, { correct: number; rounds: number }>();

  add(key: Key, correct: boolean): void {
    const count = this.counts.getOrInsertComputed(key, () => ({ correct: 0, rounds: 0 }));
    count.rounds++;
    if (correct) count.correct++;
  }

  getScores(): [Key, JointScore][] {
    return [...this.counts].map(([key, count]) => [
      key,
      { jga: divideOrZero(count.correct, count.rounds), ...count },
    ]);
  }
}

function countDomains(rounds: readonly RoundVerdict[]): ({ domain: string } & JointScore)[] {
  const counter = new JointCounter<string>();
  for (const { slots } of rounds) {
    const correct = new Map<string, boolean>();
    for (const { name, error } of slots) {
      correct.set(name.domain, !error && correct.get(name.domain) !== false);
    }
    correct.forEach((isCorrect, domain) => counter.add(domain, isCorrect));
  }
  return counter
    .getScores()
    .map(([domain, score]) => ({ domain, ...score }))
    .sort((a, b) => compareStrings(a.domain, b.domain));
}

function countRoundNumbers(rounds: readonly RoundVerdict[]): Metrics['byRound'] {
  const counter = new JointCounter<number>();
  for (const { number, correct } of rounds) counter.add(number, correct);
  return counter
    .getScores()
    .map(([round, score]) => ({ round, ...score }))
    .sort((a, b) => a.round - b.round);
}

function countSeenDomains(
  rounds: readonly RoundVerdict[],
  domains: ReadonlySet<string>,
): Pick<Metrics, 'seenDomains'> {
  const counter = new JointCounter<boolean>();
  for (const { slots, correct } of rounds) {
    const isSeen = slots.every(({ name, gold }) => !gold || domains.has(name.domain));
    counter.add(isSeen, correct);
  }
  const scores = new Map(counter.getScores());
  if (!scores.has(false)) return {};
  return { seenDomains: scores.get(true) ?? { jga: 0, correct: 0, rounds: 0 } };
}

function countSeenValues(
  rounds: readonly RoundVerdict[],
  isSeen: NonNullable<MetricsOptions['seen']>,
): { seen: ValueScore; unseen: ValueScore } {
  const seen: SlotVerdict[] = [];
  const unseen: SlotVerdict[] = [];
  for (const slot of rounds.flatMap(({ slots }) => slots)) {
    if (!slot.gold) continue;
    (slot.gold.values.some((value) => isSeen(slot.name, value)) ? seen : unseen).push(slot);
  }
  const computeValueScore = (slots: readonly SlotVerdict[]): ValueScore => {
    const correct = slots.filter(({ error }) => !error).length;
    return { values: slots.length, correct, accuracy: divideOrZero(correct, slots.length) };
  };
  return { seen: computeValueScore(seen), unseen: computeValueScore(unseen) };
}
