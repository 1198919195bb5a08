import { DONTCARE, respellTimes, type SlotValue } from '@slotflow/core';

import {
  getMultiwozKey,
  getMultiwozSlot,
  isUnset,
  MINOR_DOMAINS,
  TIME_SLOTS,
} from '../multiwoz.js';
import { createAliasMap, joinAlternatives, type Protocol } from './rules.js';

const YES_OR_NO = createAliasMap({ true: ['yes', 'free'], false: ['no'] });

/** The slots that TripPy predicts as true or false. */
const BOOLEAN_SLOTS = new Map([
  ['hotel-internet', YES_OR_NO],
  ['hotel-parking', YES_OR_NO],
  ['hotel-type', createAliasMap({ true: ['hotel'], false: ['guest house'] })],
]);

/** Class labels, which have no text variants. */
const CLASS_LABELS = [DONTCARE, 'true', 'false'];

/** Inserts spaces around every sequence of non-word characters in `label`. */
function tokenizeLabel(label: string): string {
  return label
    .split(/([^\p{L}\p{N}_]+)/u)
    .map((token) => token.trim())
    .filter(Boolean)
    .join(' ');
}

function normalizeLabel(entry: SlotValue): string {
  let label = joinAlternatives(entry.values).replaceAll('guesthouse', 'guest house');
  if (TIME_SLOTS.has(getMultiwozSlot(entry) ?? '')) {
    label = respellTimes(label.replace(/(?<=(?:^| )\d\d)[;.,](?=\d\d)/g, ':'));
  }
  return BOOLEAN_SLOTS.get(getMultiwozKey(entry) ?? '')?.get(label) ?? tokenizeLabel(label);
}

export const createTrippyRules: Protocol = ({ variants }) => {
  const normalizeVariant = (value: string): string => tokenizeLabel(joinAlternatives([value]));
  const variantsByValue = new Map(
    [...(variants ?? [])].map(([value, alternatives]) => [
      normalizeVariant(value),
      alternatives.map(normalizeVariant),
    ]),
  );
  for (const label of CLASS_LABELS) variantsByValue.delete(label);
  return {
    caveats: variants ? [] : ['No variant list was given, so no variant of a gold value passes.'],
    counts: ({ domain, values }) => !MINOR_DOMAINS.has(domain) && !values.every(isUnset),
    credit(gold, predicted) {
      const [target, actual] = [normalizeLabel(gold), normalizeLabel(predicted)];
      return Number(target === actual || (variantsByValue.get(target)?.includes(actual) ?? false));
    },
  };
};
