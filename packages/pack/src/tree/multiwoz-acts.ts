/**
 * EDC's normalization of MultiWOZ acts: canonical slot names, and bookings under the current
 * domain.
 */
import type { Act, Utterance } from '@slotflow/core';

const ALIASES = new Map(
  Object.entries({
    addr: 'address',
    post: 'postcode',
    arrive: 'arriveby',
    depart: 'departure',
    leave: 'leaveat',
    dest: 'destination',
    ref: 'reference',
    price: 'pricerange',
    ...Object.fromEntries(
      ['day', 'people', 'stay', 'time'].flatMap((name) =>
        [name, `book${name}`].map((key) => [key, `book ${name}`]),
      ),
    ),
    'train day': 'day',
    'train price': 'price',
    'train id': 'trainid',
    'train ticket': 'price',
    'attraction fee': 'entrancefee',
    'taxi car': 'type',
  }),
);

const SLOTS = new Set([
  ...ALIASES.values(),
  ...['area', 'food', 'internet', 'name', 'parking', 'stars'],
  ...['phone', 'duration', 'openhours', 'department', 'choice', ''],
]);

/**
 * Returns each utterance's normalized acts, if any. `booking` selects the state domain of a booking
 * act.
 */
export function normalizeMultiwozActs(
  turns: readonly Utterance[],
  booking: 'latest' | 'alphabetical',
): (Act[] | undefined)[] {
  let domains: string[] = [];
  return turns.map(({ state, acts }) => {
    if (state) {
      const stateDomains = state.map(({ domain }) => domain.toLowerCase());
      domains = [
        ...new Set([...domains.filter((domain) => stateDomains.includes(domain)), ...stateDomains]),
      ];
    }
    const current = (booking === 'latest' ? domains : domains.toSorted()).at(-1);
    return acts?.flatMap((act) => {
      const domain = act.domain.toLowerCase() === 'booking' ? current : act.domain.toLowerCase();
      const rawSlot = act.slot.toLowerCase();
      const slot = ALIASES.get(`${domain} ${rawSlot}`) ?? ALIASES.get(rawSlot) ?? rawSlot;
      return domain !== undefined && SLOTS.has(slot) ? [{ ...act, domain, slot }] : [];
    });
  });
}
