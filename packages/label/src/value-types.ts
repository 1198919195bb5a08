import { DONTCARE, type SlotName } from '@slotflow/core';

import { isBooleanOrDontcare } from './ontology.js';

/** SVT-DST's nine value types, by slot name. */
const PUBLISHED_TYPES = new Map(
  Object.entries({
    location: ['name', 'departure', 'destination'],
    area: ['area'],
    day: ['day'],
    type: ['type'],
    food: ['food'],
    number: ['stay', 'people', 'stars'],
    time: ['arriveby', 'leaveat', 'time'],
    adjective: ['pricerange'],
    bool: ['parking', 'internet'],
  }).flatMap(([type, names]) => names.map((name) => [name, type] as const)),
);

export const BOOL_TYPE = 'bool';

/**
 * The minimum overlap of two slots' values, as a fraction of the smaller value set, for the slots
 * to share a type.
 */
const MIN_OVERLAP_FRACTION = 0.5;

export interface SlotValues extends SlotName {
  /** The slot's distinct normalized values. */
  readonly values: ReadonlySet<string>;
}

function getPublishedType({ slot }: SlotName): string | undefined {
  return PUBLISHED_TYPES.get(slot.toLowerCase().replace(/^book|[\s_-]/g, ''));
}

/**
 * Returns a type for each slot. A schema that consists mostly of SVT-DST's slots uses the published
 * types; any other slot shares a type with the slots whose values overlap its values.
 */
export function inferValueTypes(slots: readonly SlotValues[]): string[] {
  const published = slots.map(getPublishedType);
  const usePublished = published.filter(Boolean).length > slots.length * 0.75;
  const types = slots.map(({ values }, index) => {
    const isBoolean =
      [...values].every(isBooleanOrDontcare) && [...values].some((value) => value !== DONTCARE);
    return (usePublished ? published[index] : undefined) ?? (isBoolean ? BOOL_TYPE : undefined);
  });
  const neighbours = findOverlappingSlots(slots);
  const usedTypes = new Set(types);
  slots.forEach(({ domain, slot }, index) => {
    if (types[index]) return;
    const type = usedTypes.has(slot) ? `${domain}.${slot}` : slot;
    usedTypes.add(type);
    // A Set's iterator also visits elements added during iteration.
    const group = new Set([index]);
    for (const member of group) {
      types[member] = type;
      for (const other of neighbours[member]!) if (!types[other]) group.add(other);
    }
  });
  return types as string[];
}

function findOverlappingSlots(slots: readonly SlotValues[]): number[][] {
  const namedValues = slots.map(({ values }) =>
    [...values].filter((value) => !isBooleanOrDontcare(value)),
  );
  const slotsByValue = new Map<string, number[]>();
  namedValues.forEach((values, index) => {
    for (const value of values) {
      if (!slotsByValue.has(value)) slotsByValue.set(value, []);
      slotsByValue.get(value)!.push(index);
    }
  });
  return namedValues.map((values) => {
    const overlapCounts = new Map<number, number>();
    for (const other of values.flatMap((value) => slotsByValue.get(value)!)) {
      overlapCounts.set(other, (overlapCounts.get(other) ?? 0) + 1);
    }
    const getMinOverlap = (other: number): number =>
      MIN_OVERLAP_FRACTION * Math.min(values.length, namedValues[other]!.length);
    return [...overlapCounts]
      .filter(([other, count]) => count >= getMinOverlap(other))
      .map(([other]) => other);
  });
}
