/** Pairs gold dialogs with predictions, and predicted slot names with the gold's. */
import {
  type Dialog,
  InputError,
  parseMultiwozId,
  type Prediction,
  quoteText,
  type SlotName,
  toSlotKey,
} from '@slotflow/core';

import { getMultiwozKey } from './multiwoz.js';
import { collectSlots, SlotMap } from './slot-map.js';

export interface Alignment {
  /** The prediction for each gold dialog, in gold order, or undefined if it has none. */
  readonly predictions: readonly (Prediction | undefined)[];
  /** The number of predictions that match no gold dialog. */
  readonly extraDialogs: number;
  /** Maps each spelling of a slot to one shared object with the gold name. */
  readonly slots: SlotMap<SlotName>;
}

/** Pairs slots with the same `getSlotKey`. Other slots are paired only by exact name. */
export function alignPredictions(
  gold: readonly Dialog[],
  predictions: readonly Prediction[],
  getSlotKey = getMultiwozKey,
): Alignment {
  const paired = pairDialogs(gold, predictions);
  const matched = paired.filter((prediction) => prediction !== undefined);
  if (matched.length === 0) throw createNoMatchError(gold, predictions);
  return {
    predictions: paired,
    extraDialogs: predictions.length - matched.length,
    slots: pairSlots(
      collectSlots(gold.flatMap(({ turns }) => turns)),
      collectSlots(matched.flatMap(({ rounds }) => rounds)),
      getSlotKey,
    ),
  };
}

/**
 * Maps predicted names to gold names with the same canonical form. If one side has two spellings of
 * a canonical name, they are distinct names and match only exactly.
 */
function matchSpellings<T>(
  gold: Iterable<T>,
  predicted: Iterable<T>,
  canonicalize: (name: T) => string | undefined,
): [predicted: T, gold: T][] {
  const findUniqueSpellings = (names: Iterable<T>): Map<string, T | undefined> => {
    const spellingsByKey = new Map<string, T | undefined>();
    for (const name of names) {
      const key = canonicalize(name);
      if (key !== undefined) spellingsByKey.set(key, spellingsByKey.has(key) ? undefined : name);
    }
    return spellingsByKey;
  };
  const goldSpellings = findUniqueSpellings(gold);
  return [...findUniqueSpellings(predicted)].flatMap(([key, name]) => {
    const match = goldSpellings.get(key);
    return name === undefined || match === undefined ? [] : [[name, match]];
  });
}

function pairDialogs(
  gold: readonly Dialog[],
  predictions: readonly Prediction[],
): (Prediction | undefined)[] {
  const getIds = (rows: readonly { id: string }[]): Set<string> =>
    new Set(rows.map(({ id }) => id));
  const goldId = new Map(matchSpellings(getIds(gold), getIds(predictions), parseMultiwozId));
  const candidates = Map.groupBy(predictions, ({ id }) => goldId.get(id) ?? id);
  const matchedPredictions = new Set<Prediction>();
  return gold.map(({ id, split }) => {
    const [match, duplicate] =
      candidates.get(id)?.filter((p) => (p.split ?? split) === split) ?? [];
    if (duplicate) {
      throw new InputError({
        cause: `the predictions contain dialog ${quoteText(id)} more than once`,
        remedy: 'Keep one prediction per dialog.',
      });
    }
    if (match && matchedPredictions.has(match)) {
      throw new InputError({
        cause: `the prediction for ${quoteText(id)} matches more than one gold dialog`,
        remedy: 'Score one split at a time, or give each prediction its split.',
      });
    }
    if (match) matchedPredictions.add(match);
    return match;
  });
}

function pairSlots(
  gold: readonly SlotName[],
  predicted: readonly SlotName[],
  getSlotKey: typeof getMultiwozKey,
): SlotMap<SlotName> {
  const pairs = matchSpellings(gold, predicted, getSlotKey);
  const goldNamesByKey = new Map(
    pairs.flatMap((pair) => pair.map((name) => [toSlotKey(name), pair[1]])),
  );
  return new SlotMap((name) => goldNamesByKey.get(toSlotKey(name)) ?? name);
}

function createNoMatchError(
  gold: readonly Dialog[],
  predictions: readonly Prediction[],
): InputError {
  const formatSampleIds = (rows: readonly Pick<Prediction, 'id' | 'split'>[]): string =>
    rows
      .slice(0, 2)
      .map(({ id, split }) => quoteText(id) + (split ? ` in ${split}` : ''))
      .join(', ') || 'none';
  return new InputError({
    cause: `no predicted dialog id is in the gold (gold: ${formatSampleIds(gold)}; predicted: ${formatSampleIds(predictions)})`,
    remedy: 'Check that the predictions were made for this corpus and this split.',
  });
}
