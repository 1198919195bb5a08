import { DONTCARE, formatSlotLabel, type SlotName } from '@slotflow/core';

import { getMultiwozKey, hasBookingPrefix } from '../multiwoz.js';
import { collectSlots } from '../slot-map.js';
import { canonicalizeValue } from './mwzeval-values.js';
import { type Protocol, type RuleInputs, unhedged } from './rules.js';
import { computePartialRatio } from './similarity.js';

const THRESHOLD = 95;

/** The public scorer pairs `leaveAt` with `leave`, but not `bookday` with `day`. */
function getSlotKey(name: SlotName): string | undefined {
  const key = getMultiwozKey(name);
  return key && hasBookingPrefix(name) ? `book ${key}` : key;
}

/**
 * Returns a caveat that lists the predicted slots that differ from a gold slot only by the `book`
 * prefix.
 */
function describeUnpairedSlots({ gold, predictions }: RuleInputs): string[] {
  const goldSlots = collectSlots(gold.flatMap(({ turns }) => turns));
  const goldKeys = new Set(goldSlots.map(getSlotKey));
  const goldKeysWithoutPrefix = new Set(goldSlots.map(getMultiwozKey));
  const labels = collectSlots(predictions.flatMap(({ rounds }) => rounds))
    .filter(
      (name) => goldKeysWithoutPrefix.has(getMultiwozKey(name)) && !goldKeys.has(getSlotKey(name)),
    )
    .map(formatSlotLabel);
  if (labels.length === 0) return [];
  return [
    `Counted as wrong, as in the public scorer: predicted slots whose names differ from the gold's by the "book" prefix (${labels.sort().join(', ')}).`,
  ];
}

/**
 * Don't-care slots are removed from the gold but not from the prediction, so predicting one is an
 * error.
 */
export const createMwzevalRules: Protocol = (inputs) => ({
  getSlotKey,
  caveats: describeUnpairedSlots(inputs),
  counts: ({ values }, side) => side === 'predicted' || !values.includes(DONTCARE),
  credit: unhedged((gold, predicted) => {
    const first = gold.values[0]!;
    if (first === predicted) return true;
    return (
      computePartialRatio(canonicalizeValue(gold, predicted), canonicalizeValue(gold, first)) >
      THRESHOLD
    );
  }),
});
