/**
 * The value normalization of MultiWOZ_Evaluation. Each table has the form `canonical: [aliases]`.
 */
import type { SlotName } from '@slotflow/core';

import { getMultiwozSlot, hasBookingPrefix, TIME_SLOTS } from '../multiwoz.js';
import { createAliasMap } from './rules.js';

const VENUES = createAliasMap({
  'acorn guest house': ['acorn house'],
  'arbury lodge guesthouse': ['arbury guesthouse', 'arbury guesthouse and lodge'],
  'bridge guest house': ['bridge house'],
  'broughton house gallery': ['broughton gallery'],
  'cafe jello gallery': ['cafe jello museum'],
  'caffe uno': ['cafe uno', 'caffee uno'],
  'cambridge university botanic gardens': [
    'cambridge botanic gardens',
    'the botanical gardens at cambridge university',
  ],
  "christ's college": ['christ college', 'christs'],
  'city center north b and b': ['city center b and b'],
  cityroomz: ['cityrooms'],
  'express by holiday inn cambridge': ['holiday inn exlpress, cambridge'],
  'hotel du vin and bistro': ['hotel du vin bistro'],
  'huntingdon marriott hotel': ['huntingdon hotel'],
  'junction theatre': ['the junction'],
  limehouse: ['lime house'],
  nandos: ["nando's"],
  'nandos city centre': ['nandos in the city centre'],
  'parkside swimming pool': ['parkside pools'],
  'restaurant one seven': ['restaurant 1 7', 'restaurant 17'],
  'restaurant two two': [
    'restaurant 2 2',
    'restaurant 2 two',
    'restaurant called two two',
    'restaurant two 2',
  ],
  'rosas bed and breakfast': ["rosa's"],
  'scudamores punting co': ['scudamores punt co'],
  'the river bar steakhouse and grill': ['the river bar and grill'],
  'trinity college': ['trinity street college'],
  'university arms hotel': ['university hotel'],
  'whale of a time': ['whale of time'],
  'whipple museum of the history of science': ['history of science museum'],
});

const TYPES = createAliasMap({
  guesthouse: ['guest house'],
  'multiple sports': ['mutliple sports'],
  nightclub: ['night club'],
  swimmingpool: ['swimming pool'],
});

const FOODS = createAliasMap({
  asian: ['asian or oriental'],
  australian: ['australasian'],
  british: ['bristish', 'brutish', 'english'],
  european: ['europeon'],
  gastropub: ['gastropod'],
  italian: ['intalian', 'italain'],
  mediterranean: ['eriterean'],
  'north american': ['americas', 'modern american'],
  portuguese: ['brazilian', 'portugese'],
  seafood: ['sea food'],
});

const TIMES_IN_WORDS = createAliasMap({
  '06:45': ['six fourty five'],
  '07:00': ["seven o'clock tomorrow evening"],
  '08:00': ['morning'],
  '08:30': ['eight thirty'],
  '10:00': ["ten o'clock a.m", "ten o'clock a.m."],
  '12:00': ['around lunch time', 'lunch', 'mid-day', 'noon'],
  '13:00': ['afternoon', "one o'clock p.m", "one o'clock p.m."],
  '13:30': ['one thirty p.m.'],
  '15:45': ['three forty five p.m'],
});

function normalizeTime(text: string): string {
  const withoutAffixes = text
    .replace(/^by.?/, '')
    .replace(/^aft?er\s*/, '')
    .replace(/\s*(am|a\.m\.)$/, '');
  const time = withoutAffixes.replace(/\s*(pm|p\.m\.)$/, '');
  const [, hour, minutes = '00'] = /^(\d+)\s*(?::([^:]*))?$/.exec(time) ?? [];
  // As in the public scorer, 12 is added to every pm hour, so `12:30 pm` becomes `24:30`.
  if (time !== withoutAffixes && hour) return `${Number(hour) + 12}:${minutes}`;
  if (time === '') return '00:00';
  const trimmedTime = time.replace(/[.,?]$/, '');
  if (/^\d{4}$/.test(trimmedTime)) return `${trimmedTime.slice(0, 2)}:${trimmedTime.slice(2)}`;
  if (/^\d+$/.test(trimmedTime)) return `${trimmedTime.padStart(2, '0')}:00`;
  return trimmedTime.includes(':')
    ? trimmedTime.replaceAll(' ', '').replace(/^.:..$/, '0$&')
    : trimmedTime;
}

/** Only venues, foods and times are lower-cased. `booktime` is not a time slot in the public scorer. */
export function canonicalizeValue(name: SlotName, value: string): string {
  if (hasBookingPrefix(name)) return value;
  const slot = getMultiwozSlot(name) ?? '';
  const lower = value.trim().toLowerCase();
  if (TIME_SLOTS.has(slot)) return TIMES_IN_WORDS.get(lower) ?? normalizeTime(lower);
  switch (slot) {
    case 'name':
    case 'departure':
    case 'destination': {
      const venue = lower.replace(/ & |&/g, ' and ').replaceAll(" '", "'");
      return VENUES.get(venue) ?? venue;
    }
    case 'food':
      return FOODS.get(lower) ?? lower;
    case 'type':
      return TYPES.get(value) ?? value;
    case 'internet':
    case 'parking':
      return value === 'free' ? 'yes' : value;
    default:
      return value;
  }
}
