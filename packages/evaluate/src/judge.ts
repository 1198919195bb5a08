/** Applies a protocol to every round. All metrics and reports are computed from these verdicts. */
import {
  type Dialog,
  getRounds,
  hasCommonValue,
  InputError,
  type Prediction,
  type SlotName,
  type SlotValue,
  type State,
} from '@slotflow/core';
import type { Variants } from '@slotflow/ingest/state-files';

import { alignPredictions } from './align.js';
import type { Rules, Side } from './protocols/rules.js';
import { PROTOCOL_NAMES, type ProtocolName, PROTOCOLS } from './protocols/table.js';
import { SlotMap } from './slot-map.js';

export type ErrorKind = 'missed' | 'spurious' | 'wrongValue';

export interface SlotVerdict {
  readonly name: SlotName;
  gold: SlotValue | undefined;
  predicted: SlotValue | undefined;
  credit: number;
  error: ErrorKind | undefined;
  /**
   * Whether the previous scored round had the same error, with the same gold and predicted values.
   */
  inherited: boolean;
}

export interface RoundVerdict {
  /** The 1-based index among the dialog's user utterances, including unlabelled ones. */
  readonly number: number;
  readonly missing: boolean;
  readonly correct: boolean;
  readonly slots: readonly SlotVerdict[];
}

/** A contribution to JGA, which is the sum of `credit` divided by the sum of `units`. */
export interface CreditTotal {
  readonly credit: number;
  /** The number of labelled rounds, or of frames if the protocol scores frames. */
  readonly units: number;
}

export interface DialogVerdict extends CreditTotal {
  readonly dialog: Dialog;
  readonly prediction: Prediction | undefined;
  /** The labelled rounds. */
  readonly rounds: readonly RoundVerdict[];
  /** The part of `credit` and `units` whose gold sets a scored slot. */
  readonly nonEmpty: CreditTotal;
  readonly unlabelledRounds: number;
  /** The number of predicted rounds beyond the dialog's last round. */
  readonly extraRounds: number;
}

export interface Judgement {
  readonly protocol: ProtocolName;
  readonly byFrame: boolean;
  readonly caveats: readonly string[];
  /** One verdict for each gold dialog, in order. */
  readonly dialogs: readonly DialogVerdict[];
  readonly extraDialogs: number;
}

export interface JudgeOptions {
  /** The scoring protocol. Default `strict`. */
  readonly protocol?: ProtocolName | undefined;
  /** The accepted spellings of gold values under the `trippy` protocol; see `readVariants`. */
  readonly variants?: Variants | undefined;
}

export function judgePredictions(
  gold: readonly Dialog[],
  predictions: readonly Prediction[],
  { protocol = 'strict', variants }: JudgeOptions,
): Judgement {
  if (!PROTOCOL_NAMES.includes(protocol)) {
    throw new InputError({
      cause: `there is no protocol called ${JSON.stringify(protocol)}`,
      remedy: `Choose one of ${PROTOCOL_NAMES.join(', ')}.`,
    });
  }
  if (!gold.some((dialog) => getRounds(dialog).some(({ state }) => state))) {
    throw new InputError({
      cause: 'the gold has no labelled round, so there is nothing to score',
      remedy: 'Choose a split whose user turns have states.',
    });
  }
  const rules = PROTOCOLS[protocol]({ gold, predictions, variants });
  const {
    predictions: paired,
    extraDialogs,
    slots,
  } = alignPredictions(gold, predictions, rules.getSlotKey);
  const judgeSlots = createSlotJudge(rules, slots);
  return {
    protocol,
    byFrame: rules.frames !== undefined,
    caveats: rules.caveats ?? [],
    dialogs: gold.map((dialog, index) => judgeDialog(dialog, paired[index], rules, judgeSlots)),
    extraDialogs,
  };
}

function judgeDialog(
  dialog: Dialog,
  prediction: Prediction | undefined,
  rules: Rules,
  judgeSlots: SlotJudge,
): DialogVerdict {
  const utterances = getRounds(dialog);
  const rounds: RoundVerdict[] = [];
  let credit = 0;
  let units = 0;
  const nonEmpty = { credit: 0, units: 0 };
  utterances.forEach((utterance, index) => {
    if (!utterance.state) return;
    const predicted = prediction?.rounds[index]?.state;
    const frames = rules.frames?.(utterance);
    const slots = judgeSlots(utterance.state, predicted ?? [], frames, rounds.at(-1)?.slots);
    const correct = predicted !== undefined && slots.every(({ error }) => !error);
    rounds.push({ number: index + 1, missing: !predicted, correct, slots });
    units += frames?.length ?? 1;
    for (const unit of frames ? groupByFrame(slots, frames) : [slots]) {
      const unitCredit = predicted ? unit.reduce((joint, slot) => joint * slot.credit, 1) : 0;
      credit += unitCredit;
      if (!hasGoldValue(unit)) continue;
      nonEmpty.credit += unitCredit;
      nonEmpty.units++;
    }
  });
  return {
    dialog,
    prediction,
    rounds,
    credit,
    units,
    nonEmpty,
    unlabelledRounds: utterances.length - rounds.length,
    extraRounds: Math.max(0, (prediction?.rounds.length ?? 0) - utterances.length),
  };
}

export function hasGoldValue(slots: readonly SlotVerdict[]): boolean {
  return slots.some(({ gold }) => gold);
}

function groupByFrame(
  slots: readonly SlotVerdict[],
  frames: readonly string[],
): Iterable<SlotVerdict[]> {
  const units = new Map(frames.map((domain) => [domain, [] as SlotVerdict[]]));
  for (const slot of slots) units.get(slot.name.domain)!.push(slot);
  return units.values();
}

/** `previous` is the result for the dialog's previous scored round. */
type SlotJudge = (
  gold: State,
  predicted: State,
  frames: readonly string[] | undefined,
  previous: readonly SlotVerdict[] | undefined,
) => SlotVerdict[];

/** Caches a slot's latest verdict and its round, to avoid searching rounds. */
interface LatestVerdict {
  readonly name: SlotName;
  round?: readonly SlotVerdict[];
  verdict?: SlotVerdict;
  /** The slot's verdict in the previous round, if any. */
  previousVerdict?: SlotVerdict | undefined;
}

function createSlotJudge(rules: Rules, names: SlotMap<SlotName>): SlotJudge {
  const byName = new SlotMap<LatestVerdict>((name) => ({ name }));
  const bySpelling = new SlotMap((spelling) => byName.getOrCreate(names.getOrCreate(spelling)));
  return (gold, predicted, frames, previous) => {
    const slots: SlotVerdict[] = [];
    const updated: LatestVerdict[] = [];
    const scoredDomains = frames && new Set(frames);
    const addEntries = (state: State, side: Side): void => {
      for (const entry of state) {
        if (rules.counts?.(entry, side) === false) continue;
        const latest = bySpelling.getOrCreate(entry);
        if (scoredDomains && !scoredDomains.has(latest.name.domain)) continue;
        if (latest.round !== slots) {
          latest.previousVerdict =
            previous && latest.round === previous ? latest.verdict : undefined;
          latest.round = slots;
          slots.push((latest.verdict = createEmptyVerdict(latest.name)));
          updated.push(latest);
        }
        const slot = latest.verdict!;
        // Duplicate entries for a slot are merged as alternatives.
        const existing = slot[side];
        slot[side] = existing ? { ...entry, values: [...existing.values, ...entry.values] } : entry;
      }
    };
    addEntries(gold, 'gold');
    addEntries(predicted, 'predicted');
    for (const { verdict, previousVerdict } of updated) scoreSlot(verdict!, previousVerdict, rules);
    return slots;
  };
}

function scoreSlot(
  slot: SlotVerdict,
  previousVerdict: SlotVerdict | undefined,
  rules: Rules,
): void {
  if (slot.gold && slot.predicted) slot.credit = rules.credit(slot.gold, slot.predicted);
  if (slot.credit === 1) return;
  slot.error = !slot.gold ? 'spurious' : !slot.predicted ? 'missed' : 'wrongValue';
  slot.inherited =
    previousVerdict?.error === slot.error &&
    isUnchanged(previousVerdict.gold, slot.gold) &&
    isUnchanged(previousVerdict.predicted, slot.predicted);
}

function createEmptyVerdict(name: SlotName): SlotVerdict {
  return {
    name,
    gold: undefined,
    predicted: undefined,
    credit: 0,
    error: undefined,
    inherited: false,
  };
}

function isUnchanged(a: SlotValue | undefined, b: SlotValue | undefined): boolean {
  return a && b ? hasCommonValue(a.values, b.values) : a === b;
}
