/** Maps the ontology to the row indices of onepass's embedding tables. */
import { toSlotKey } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';
import { createWordTokenizer, optionsOf } from '@slotflow/pack';

import type { NetworkConfig } from './settings.js';

export function indexDomains({ slots }: Ontology): { domains: string[]; slotDomains: number[] } {
  const domains = [...new Set(slots.map(({ domain }) => domain))];
  return { domains, slotDomains: slots.map(({ domain }) => domains.indexOf(domain)) };
}

/**
 * Returns the text of every slot's options, followed by one empty entry that pads slots with fewer
 * options.
 */
export function getListedValues({ ontology, packing }: NetworkConfig): string[] {
  const names = getSlotTexts(ontology);
  const options = optionsOf(packing).flat();
  return [
    ...options.map((option) => (typeof option === 'string' ? option : `same ${names[option]}`)),
    '',
  ];
}

/** Returns the slot names as input text for a pretrained encoder. */
export function getSlotTexts({ slots }: Ontology): string[] {
  return slots.map(({ domain, slot }) =>
    `${domain} ${slot}`.replace(/_|(?<=\p{Ll})(?=\p{Lu})/gu, ' '),
  );
}

/** Returns the row names of each weight whose rows depend on the data. */
export function getRowNames({
  ontology,
  packing,
}: NetworkConfig): Record<string, readonly string[]> {
  const { domains } = indexDomains(ontology);
  const slots = ontology.slots.map(toSlotKey);
  const reservedCount = createWordTokenizer([]).size;
  const listed = optionsOf(packing).flatMap((options, slot) =>
    options.map((option) =>
      typeof option === 'string' ? `${slots[slot]} ${option}` : `${slots[slot]}=${slots[option]}`,
    ),
  );
  return {
    // Reserved ids are named with a leading space, which no word contains.
    word: [...Array.from({ length: reservedCount }, (_, id) => ` ${id}`), ...packing.vocabulary],
    mention: ['', ...ontology.types.flatMap((type) => [`first ${type}`, `inside ${type}`])],
    valueType: ontology.types,
    domain: domains,
    'gate.domain': domains,
    'gate.bias': domains,
    slot: slots,
    'slot.text': slots,
    listed: [...listed, ''],
    'listed.text': [...listed, ''],
  };
}
