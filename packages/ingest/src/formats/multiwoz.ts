/** MultiWOZ 2.0, 2.1 and 2.4: `{id: {goal, log}}`. Speakers alternate, starting with the user. */
import {
  isJsonObject,
  MULTIWOZ_SEPARATOR,
  type SlotValue,
  type Span,
  type Utterance,
} from '@slotflow/core';
import { z } from 'zod';

import type { Notes } from '../notes.js';
import { parseRecord, RecordError } from '../record-error.js';
import type { DialogFormat, Fields } from './format.js';
import { actTableSchema, getActDomain, parseActTable, spanInfoSchema } from './multiwoz-acts.js';
import { findTokenRange, findValueRange, SpanList } from './offsets.js';
import { ENGLISH_DONTCARE, getCellText, idSchema, splitAlternatives } from './values.js';

const UNSET = ['', 'not mentioned', 'none'];
const NOT_SLOTS = ['booked', 'ticket'];

/** Maps the abbreviated slot names of acts to state slot names, so that spans match the state. */
const ACT_SLOTS = new Map([
  ['price', 'pricerange'],
  ['dest', 'destination'],
  ['depart', 'departure'],
  ['leave', 'leaveAt'],
  ['arrive', 'arriveBy'],
  ['people', 'book people'],
  ['stay', 'book stay'],
  ['day', 'book day'],
  ['time', 'book time'],
]);

// Not a `z.record`, which would copy about fifty slots of every system entry.
const slotsSchema = z.custom<Fields>(isJsonObject, 'expected {slot: value}').optional();
const metadataSchema = z.record(z.string(), z.object({ semi: slotsSchema, book: slotsSchema }));

const dialogSchema = z.object({
  log: z.array(
    z.object({
      text: z.string(),
      metadata: metadataSchema.default({}),
      dialog_act: actTableSchema.optional(),
      span_info: spanInfoSchema,
    }),
  ),
});

/** Version 2.0 stores acts in a separate file, for system turns only, numbered from 1. */
const systemActsSchema = z.record(z.string(), actTableSchema).default({});

export const multiwoz: DialogFormat = {
  keyed: true,
  takesActs: true,
  dontcare: ENGLISH_DONTCARE,
  recognises: (sample) => Array.isArray(sample.log),
  read({ key, value }, { notes, getActs }) {
    const id = parseRecord(idSchema, key, 'id');
    const { log } = parseRecord(dialogSchema, value);
    const systemActs = parseRecord(systemActsSchema, getActs(id), 'acts file');
    const turns = log.map(
      ({ text, metadata, dialog_act: inlineActs, span_info: spans }, i): Utterance => {
        const isUser = i % 2 === 0;
        if (isUser && parseState(metadata)?.length) {
          throw new RecordError(
            `log.${i} has a state, but is at the index of a user entry`,
            'Restore the missing entry: the user and the system take turns.',
          );
        }
        return {
          speaker: isUser ? 'user' : 'system',
          text,
          // The state after a user utterance is stored on the following system entry.
          state: isUser ? parseState(log[i + 1]?.metadata ?? {}) : undefined,
          acts: parseActTable(
            inlineActs ?? (isUser ? undefined : systemActs[(i + 1) / 2]),
            mapActSlot,
          ),
          spans: spans ? parseSpans(text, spans, notes) : undefined,
        };
      },
    );
    return { id, turns };
  },
};

/** Returns undefined if `metadata` has no domains, as in a log whose labels were removed. */
function parseState(metadata: z.infer<typeof metadataSchema>): SlotValue[] | undefined {
  const domains = Object.entries(metadata);
  if (domains.length === 0) return undefined;
  const state: SlotValue[] = [];
  const addEntry = (domain: string, slot: string, value: unknown): void => {
    const values = Array.isArray(value) ? value.flatMap(parseValues) : parseValues(value);
    if (values.length > 0) state.push({ domain, slot, values });
  };
  for (const [domain, { semi, book }] of domains) {
    for (const slot in semi) if (semi[slot] !== '') addEntry(domain, slot, semi[slot]);
    for (const slot in book) {
      if (book[slot] !== '' && !NOT_SLOTS.includes(slot))
        addEntry(domain, `book ${slot}`, book[slot]);
    }
  }
  return state;
}

function parseValues(cell: unknown): string[] {
  return splitAlternatives(getCellText(cell), MULTIWOZ_SEPARATOR, UNSET);
}

function mapActSlot(domain: string, name: string): string {
  const slot = name.toLowerCase();
  // In the train domain, `day` is a search slot and `time` is a duration, so neither is a booking
  // slot.
  if (domain === 'train' && (slot === 'day' || slot === 'time')) return slot;
  return ACT_SLOTS.get(slot) ?? slot;
}

function parseSpans(
  text: string,
  spans: NonNullable<z.infer<typeof spanInfoSchema>>,
  notes: Notes,
): Span[] {
  if (spans.length === 0) return [];
  const list = new SpanList(notes);
  const tokens = text.trim().split(/\s+/);
  // Span indexes refer to tokenized text, but some releases contain untokenized text.
  const isTokenised = !/\w[,.?!](\s|$)|\w'\w\w?\b(?<!n't)/.test(text);
  for (const [act, slot, value, first, last] of spans) {
    const domain = getActDomain(act);
    const declaredRange = findTokenRange(text, tokens, first, last + 1);
    const range =
      findValueRange(text, value, declaredRange) ?? (isTokenised ? declaredRange : undefined);
    list.add({ domain, slot: mapActSlot(domain, slot) }, declaredRange, range);
  }
  return list.spans;
}
