import {
  type Dialog,
  DONTCARE,
  normalizeValue,
  parseMultiwozId,
  respellMultiwoz,
} from '@slotflow/core';
import { distance } from 'fastest-levenshtein';

import { getMultiwozSlot, isUnset } from '../multiwoz.js';
import { collectSlots } from '../slot-map.js';
import { type Protocol, unhedged } from './rules.js';
import { checkComparable } from './similarity.js';

/** The maximum edit distance, as a fraction of the gold value's length. */
const TOLERANCE = 0.2;

function isMultiwoz(gold: readonly Dialog[]): boolean {
  return (
    gold.some(({ id }) => parseMultiwozId(id)) ||
    collectSlots(gold.flatMap(({ turns }) => turns)).every(getMultiwozSlot)
  );
}

export const createEdcRules: Protocol = ({ gold }) => {
  // EDC only lower-cases M2M values. Normalizing `7 pm` to `19:00` would make `6 pm` a fuzzy match
  // for it.
  const multiwoz = isMultiwoz(gold);
  const normalizeEdcValue = (rawValue: string): string => {
    const value = normalizeValue(rawValue);
    if (value.replace(/[ ']/g, '') === DONTCARE) return '@notcare';
    return multiwoz ? respellMultiwoz(value) : value;
  };
  return {
    counts: ({ values }) => !(multiwoz && values.every(isUnset)),
    credit: unhedged(({ values }, predictedValue) => {
      if (values[0] === predictedValue) return true;
      const [target, predicted] = [
        normalizeEdcValue(values[0]!),
        normalizeEdcValue(predictedValue),
      ];
      if (target === `the ${predicted}` || predicted === `the ${target}`) return true;
      checkComparable(target, predicted);
      return distance(target, predicted) <= Math.floor(TOLERANCE * target.length);
    }),
  };
};
