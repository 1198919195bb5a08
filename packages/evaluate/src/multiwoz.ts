/**
 * Normalizes the slot names and unset values of the MultiWOZ releases and of systems built on them.
 */
import type { SlotName } from '@slotflow/core';

/** The domains that occur only in the train split, and that published scores exclude. */
export const MINOR_DOMAINS: ReadonlySet<string> = new Set(['bus', 'hospital', 'police']);

const DOMAINS = new Set(['attraction', 'hotel', 'restaurant', 'taxi', 'train', ...MINOR_DOMAINS]);

const SHORT_NAMES = new Map([
  ['arrive', 'arriveby'],
  ['leave', 'leaveat'],
  ['bookday', 'day'],
  ['bookpeople', 'people'],
  ['bookstay', 'stay'],
  ['booktime', 'time'],
]);

const SLOTS = new Set([
  ...SHORT_NAMES.values(),
  ...['area', 'department', 'departure', 'destination', 'food', 'internet'],
  ...['name', 'parking', 'pricerange', 'stars', 'type'],
]);

/** The time-of-day slots, as named by `getMultiwozSlot`. */
export const TIME_SLOTS: ReadonlySet<string> = new Set(['arriveby', 'leaveat', 'time']);

/**
 * Returns the canonical slot name, such as `day` for `book day` and `hotel-bookday`, or undefined
 * for a non-MultiWOZ slot.
 */
export function getMultiwozSlot(name: SlotName): string | undefined {
  const domain = name.domain.toLowerCase();
  if (!DOMAINS.has(domain)) return undefined;
  const spelling = name.slot
    .toLowerCase()
    .replace(`${domain}-`, '')
    .replace(/[\s_-]/g, '');
  const slot = SHORT_NAMES.get(spelling) ?? spelling;
  return SLOTS.has(slot) ? slot : undefined;
}

/** Returns the canonical `domain-slot` key, such as `hotel-day`. */
export function getMultiwozKey(name: SlotName): string | undefined {
  const slot = getMultiwozSlot(name);
  return slot && `${name.domain.toLowerCase()}-${slot}`;
}

/** Whether a MultiWOZ slot is spelled with the `book` prefix, as `bookday` and `book day` are. */
export function hasBookingPrefix({ slot }: SlotName): boolean {
  return /\bbook/i.test(slot);
}

/** Whether `value` marks an unset slot in MultiWOZ files. */
export function isUnset(value: string): boolean {
  return value === 'none' || value === 'not mentioned';
}
