/**
 * TRADE's corrections to MultiWOZ's gold labels. Each table has the form `corrected: [original
 * labels]`.
 */
import { formatSlotLabel, type SlotName } from '@slotflow/core';

import { getMultiwozSlot } from '../multiwoz.js';
import { createAliasMap } from './rules.js';

const GLOBAL_CORRECTIONS = createAliasMap({
  3: ['3 .'],
  4: ['4 star', '4 stars'],
  architecture: ['architectural', 'ol'],
  centre: [
    ...['ce', 'cen', 'center', 'center of town', 'centre of cambridge', 'centre of town'],
    ...['city center', 'in town', 'near city center', 'scentre', 'town center', 'town centre'],
  ],
  church: ['churches'],
  college: ['coll', 'colleges'],
  'concert hall': ['concert', 'concerthall'],
  dontcare: ['any', 'does not care'],
  east: ['east area', 'east side'],
  free: ['free parking'],
  friday: ['next friday'],
  'guest house': ['guest', 'guesthouse', 'guesthouses'],
  moderate: ['mo', 'mode', 'moderate -ly'],
  monday: ['monda'],
  'multiple sports': ['mutiple sports', 'mutliple sports', 'sports'],
  museum: ['mus', 'musuem'],
  nightclub: ['night club'],
  no: ['does not', 'n'],
  none: [
    ...['0 star rarting', 'art', 'cb30aq', 'fun'],
    ...['not', 'not men', 'not mendtioned', 'not mentioned'],
  ],
  north: ['in the north', 'north part of town'],
  south: ['the south'],
  'swimming pool': ['pool', 'swimmingpool'],
  west: ['west part of town'],
  yes: ['free internet', 'y'],
});

/** Corrections keyed by slot or by `domain.slot`, applied after `GLOBAL_CORRECTIONS`. */
const SLOT_CORRECTIONS = new Map(
  Object.entries<Record<string, string[]>>({
    area: { centre: ['cent'], none: ['moderate'], north: ['no'], west: ['we'] },
    day: { none: ['no', 't'], wednesday: ['we'] },
    internet: { none: ['4'], yes: ['free'] },
    pricerange: { cheap: ['ch'] },
    'attraction.area': { none: ['ely', 'museum', 'norwich', 'same area as hotel'] },
    'attraction.type': { none: ['galleria', 'gallery', 'gastropub', 'la raza', 'm', 'science'] },
    'hotel.pricerange': { none: ['2'] },
    'hotel.type': {
      hotel: ['3 star hotel', '4', 'hotel with free parking and free wifi'],
      none: [
        ...['a cheap -er hotel', 'bed and breakfast', 'centre', 'intern'],
        ...['moderate -ly priced', 'nigh', 'venetian'],
      ],
    },
    'restaurant.area': { none: ['cambridge', 'silver street', 'stansted airport'] },
  }).map(([slot, groups]) => [slot, createAliasMap(groups)]),
);

export function fixTradeLabel(name: SlotName, label: string): string {
  const slot = getMultiwozSlot(name);
  if (slot === undefined) return label;
  const fixed = GLOBAL_CORRECTIONS.get(label) ?? label;
  const domainCorrections = SLOT_CORRECTIONS.get(
    formatSlotLabel({ domain: name.domain.toLowerCase(), slot }),
  );
  return domainCorrections?.get(fixed) ?? SLOT_CORRECTIONS.get(slot)?.get(fixed) ?? fixed;
}
