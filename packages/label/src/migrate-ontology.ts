/** Infers `sensitive` and `variants` for an ontology that was stored without them. */
import { normalizeValue } from '@slotflow/core';

import { MentionFinder } from './mention-finder.js';
import {
  isBooleanOrDontcare,
  type Ontology,
  ontologySchema,
  type OntologySlot,
} from './ontology.js';
import { isSensitiveSlot } from './schema/sensitive-slots.js';

function migrateSlot(slot: OntologySlot, { slots, words }: Ontology): OntologySlot {
  const values = slot.values
    .map(([value]) => normalizeValue(value))
    .filter((v) => !isBooleanOrDontcare(v));
  const sensitive = isSensitiveSlot({ ...slot, values });
  const finder = new MentionFinder(sensitive ? [] : values.map((value) => [value, value]));
  const allValues = new Set(slots.flatMap((other) => other.values.map(([v]) => normalizeValue(v))));
  // The network was trained with exactly these train words treated as inflections.
  const variants = words.flatMap((key): [string, string][] => {
    const [mention] = allValues.has(key)
      ? []
      : finder.findMentions([{ key, start: 0, end: key.length }]);
    return mention ? [[key, mention.item]] : [];
  });
  return { ...slot, sensitive, variants };
}

/** Parses a stored ontology of any release. */
export const storedOntologySchema = ontologySchema.transform((ontology): Ontology => ({
  ...ontology,
  slots: ontology.slots.map((slot) => (slot.variants ? slot : migrateSlot(slot, ontology))),
}));
