import { parseMultiwozId, type SlotName } from '@slotflow/core';

import { getMultiwozKey } from '../multiwoz.js';
import { type Protocol, unhedged } from './rules.js';

/** The state slots that MultiWOZ 2.2's schema marks as categorical. */
const CATEGORICAL_SLOTS = new Set(
  Object.entries({
    attraction: ['area', 'type'],
    bus: ['day'],
    hotel: ['area', 'day', 'internet', 'parking', 'people', 'pricerange', 'stars', 'stay', 'type'],
    restaurant: ['area', 'day', 'people', 'pricerange'],
    train: ['day', 'departure', 'destination', 'people'],
  }).flatMap(([domain, slots]) => slots.map((slot) => getMultiwozKey({ domain, slot }))),
);

/** The SGD scorer with fuzzy matching off and all services of a round scored together. */
export const createMultiwoz22Rules: Protocol = ({ gold }) => {
  const multiwoz = gold.some(({ id }) => parseMultiwozId(id));
  const isCategorical = (slot: SlotName): boolean =>
    multiwoz && CATEGORICAL_SLOTS.has(getMultiwozKey(slot));
  return {
    credit: unhedged(
      (entry, predicted) =>
        entry.values[0] === predicted ||
        (entry.values.includes(predicted) && !isCategorical(entry)),
    ),
  };
};
