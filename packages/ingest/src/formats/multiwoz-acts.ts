/** Parses the act format of all MultiWOZ releases: `{"Hotel-Inform": [[slot, value], ...]}`. */
import { type Act, isJsonObject } from '@slotflow/core';
import { z } from 'zod';

import { optionalText } from './values.js';

/** A string is the corpus's "No Annotation" marker and parses as undefined. */
export const actTableSchema = z.preprocess(
  (table) => (typeof table === 'string' ? undefined : table),
  z.record(z.string(), z.array(z.tuple([z.string(), optionalText]))).nullish(),
);

/** `[act, slot, value, start, end]`. */
export const spanInfoSchema = z
  .array(z.tuple([z.string(), z.string(), optionalText, z.int(), z.int()]))
  .nullish();

/** Whether a member of a keyed file is a dialog's acts by turn number. */
export function isActsEntry(value: unknown): boolean {
  const turns = isJsonObject(value) ? Object.entries(value) : [];
  const isTurn = ([key, acts]: [string, unknown]): boolean =>
    /^\d+$/.test(key) && (isJsonObject(acts) || typeof acts === 'string');
  return turns.length > 0 && turns.every(isTurn);
}

export function getActDomain(name: string): string {
  return name.split('-')[0]!.toLowerCase();
}

export function parseActTable(
  table: z.infer<typeof actTableSchema>,
  mapSlotName: (domain: string, slot: string) => string = (_, slot) => slot,
): Act[] | undefined {
  if (!table) return undefined;
  return Object.entries(table).flatMap(([name, pairs]) => {
    const domain = getActDomain(name);
    const intent = name.slice(name.indexOf('-') + 1).toLowerCase();
    return (pairs.length > 0 ? pairs : [['none', 'none'] as const]).map(([slot, value]) => ({
      domain,
      intent,
      slot: slot === 'none' ? '' : mapSlotName(domain, slot),
      value: value === 'none' || value === '?' ? '' : value,
    }));
  });
}
