import { DONTCARE, normalizeValue, type SlotName, toSlotKey } from '@slotflow/core';
import { z } from 'zod';

import { FORMAT_NAMES } from './schema/formats.js';

const slotSchema = z.object({
  domain: z.string(),
  slot: z.string(),
  type: z.string(),
  /** Whether the slot is open-vocabulary, so that values unseen in train are expected. */
  open: z.boolean(),
  /** Each value's most frequent spelling and train dialog count, most frequent first. */
  values: z.array(z.tuple([z.string(), z.int()])),
  /**
   * Whether the slot contains identifiers, contact details or personal names, which are only
   * copied.
   */
  sensitive: z.boolean().optional(),
  /** The format of the slot's values, used to recognize unseen values in text. */
  format: z.enum(FORMAT_NAMES).optional(),
  /** Whether nearly all of the slot's values occur verbatim in the text. */
  verbatim: z.boolean().optional(),
  /** Each inflected form that train labels as a value, with that value. Both are normalized. */
  variants: z.array(z.tuple([z.string(), z.string()])).optional(),
});
export type OntologySlot = z.infer<typeof slotSchema>;

export const ontologySchema = z.object({
  types: z.array(z.string()),
  slots: z.array(slotSchema),
  /** The most frequent train words, in descending order, used to generate synthetic names. */
  words: z.array(z.string()),
});

/** The slots, values and value types fitted on the train split. */
export type Ontology = z.infer<typeof ontologySchema>;

const BOOLEAN_OR_DONTCARE_VALUES = new Set([DONTCARE, 'yes', 'no', 'true', 'false']);

/** Whether `value` is yes, no, true, false or dontcare, none of which is mentioned in the text. */
export function isBooleanOrDontcare(value: string): boolean {
  return BOOLEAN_OR_DONTCARE_VALUES.has(normalizeValue(value));
}

/** Creates a predicate for whether a slot has a value in the train split. */
export function createSeenInTrainPredicate(
  ontology: Ontology,
): (slot: SlotName, value: string) => boolean {
  const seen = new Map(
    ontology.slots.map((slot) => [
      toSlotKey(slot),
      new Set(slot.values.map(([v]) => normalizeValue(v))),
    ]),
  );
  return (slot, value) => seen.get(toSlotKey(slot))?.has(normalizeValue(value)) ?? false;
}
