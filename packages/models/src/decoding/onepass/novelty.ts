/**
 * Value substitution trains the network on far more unseen values than most slots have, so it would
 * copy "fancy" as a food type. Decoding therefore weights a value that is not in train by the rate
 * of unseen values in dev.
 */
import { type Batch, type Source, toSlotKey } from '@slotflow/core';
import {
  Counter,
  createSeenInTrainPredicate,
  type LabelledDialog,
  labelledTable,
  type Ontology,
} from '@slotflow/label';

import type { SlotUpdate } from './beliefs.js';

/** The approximate fraction of an open slot's training values that are synthetic. */
const TRAINING_SYNTHETIC_FRACTION = 1 / 3;
/**
 * A dev split may lack unseen values by chance. With this weight, an unseen value is still chosen
 * when its probability exceeds 0.83.
 */
const MIN_WEIGHT = 0.2;

/**
 * Returns a weight of at most 1 for each slot. The weight stays near 1 if dev has few values for
 * the slot.
 */
export async function fitNovelty(
  dev: Source<Batch<LabelledDialog>>,
  ontology: Ontology,
): Promise<number[]> {
  const isSeen = createSeenInTrainPredicate(ontology);
  const [valueCounts, unseenCounts] = [new Counter(), new Counter()];
  for await (const { turns } of labelledTable.rows(dev)) {
    const entries = turns.flatMap(({ state = [] }) => state);
    const distinct = new Map(
      entries.map((entry) => [`${toSlotKey(entry)} ${entry.values[0]}`, entry]),
    );
    for (const entry of distinct.values()) {
      valueCounts.add(toSlotKey(entry));
      if (!entry.values.some((value) => isSeen(entry, value))) unseenCounts.add(toSlotKey(entry));
    }
  }
  return ontology.slots.map(toSlotKey).map((key) => {
    const unseenFraction = (unseenCounts.getCount(key) + 1) / (valueCounts.getCount(key) + 2);
    return Math.min(1, Math.max(MIN_WEIGHT, unseenFraction / TRAINING_SYNTHETIC_FRACTION));
  });
}

/**
 * Creates a function that applies `weights` to the unseen values of an update and renormalizes it.
 */
export function createNoveltyWeigher(
  ontology: Ontology,
  weights: readonly number[],
): (update: Required<Omit<SlotUpdate, 'ignored'>>) => SlotUpdate {
  const isSeen = createSeenInTrainPredicate(ontology);
  return ({ slot, keep, none, values, slotCopies }) => {
    let total = [...slotCopies.values()].reduce((a, b) => a + b, keep + none);
    for (const [value, candidate] of values) {
      if (!isSeen(ontology.slots[slot]!, value)) candidate.probability *= weights[slot]!;
      total += candidate.probability;
    }
    for (const candidate of values.values()) candidate.probability /= total;
    slotCopies.forEach((probability, source) => slotCopies.set(source, probability / total));
    return { slot, keep: keep / total, none: none / total, values, slotCopies };
  };
}
