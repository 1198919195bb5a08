/** Rasa conversation trackers: `{sender_id, events}`, where slot events define the states. */
import type { SlotValue, Utterance } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord } from '../record-error.js';
import { type DialogFormat, firstHas } from './format.js';
import { convertCodePointRange, SpanList } from './offsets.js';
import { idSchema } from './values.js';

/** Slots that Rasa uses for its internal state. */
const INTERNAL_SLOTS = /^(requested_slot|session_started_metadata|flow_hashes|dialogue_stack)$/;
const RESET_EVENTS = ['restart', 'reset_slots', 'session_started'];

const entitySchema = z.object({
  entity: z.string(),
  start: z.number().nullish(),
  end: z.number().nullish(),
});

const trackerSchema = z.object({
  sender_id: idSchema.nullish(),
  split: z.string().nullish(),
  events: z.array(
    z.object({
      event: z.string(),
      text: z.string().nullish(),
      name: z.string().nullish(),
      value: z.unknown().optional(),
      parse_data: z.object({ entities: z.array(entitySchema).nullish() }).nullish(),
    }),
  ),
});

export const rasa: DialogFormat = {
  native: true,
  hasFullStates: true,
  recognises: (sample) =>
    firstHas(sample.events, 'event') && !('turns' in sample || 'messages' in sample),
  read({ value: record }, { settings, notes, createDefaultId }) {
    const { sender_id: id, split, events } = parseRecord(trackerSchema, record);
    const domain = settings.defaultDomain;
    const turns: Utterance[] = [];
    let slots = new Map<string, SlotValue>();
    /** The slots before each user event, for `rewind` to restore. */
    const history: (typeof slots)[] = [];
    /** The index of the user turn whose state the next slot event changes, or -1. */
    let userIndex = -1;
    let hasSlotEvents = false;

    for (const { event, text, name, value, parse_data: parseData } of events) {
      if (event === 'user') {
        const spanList = new SpanList(notes);
        for (const { entity, start, end } of parseData?.entities ?? []) {
          const range = convertCodePointRange(text ?? '', start ?? 0, end ?? 0);
          spanList.add({ domain, slot: entity }, range, range);
        }
        history.push(new Map(slots));
        userIndex = turns.length;
        const spans = spanList.spans.length > 0 ? spanList.spans : undefined;
        turns.push({ speaker: 'user', text: text ?? '', state: [...slots.values()], spans });
      } else if (event === 'bot' && text) turns.push({ speaker: 'system', text });
      else if (event === 'rewind' || RESET_EVENTS.includes(event)) {
        slots = (event === 'rewind' && history.pop()) || new Map<string, SlotValue>();
        userIndex = -1;
      } else if (event === 'slot' && name && !INTERNAL_SLOTS.test(name)) {
        const items = [value].flat().filter((item) => (item ?? '') !== '');
        if (items.some((item) => typeof item === 'object')) {
          notes.addListItem('Rasa slots left out as their values are objects', name);
          continue;
        }
        hasSlotEvents = true;
        if (items.length > 0) slots.set(name, { domain, slot: name, values: items.map(String) });
        else slots.delete(name);
        // A form clears its slots after the bot's confirmation, which affects only the next round.
        if (items.length === 0 && userIndex < turns.length - 1) userIndex = -1;
        if (userIndex >= 0) turns[userIndex] = { ...turns[userIndex]!, state: [...slots.values()] };
      }
    }
    return {
      id: id ?? createDefaultId(),
      split,
      turns: hasSlotEvents ? turns : turns.map((turn) => ({ ...turn, state: undefined })),
    };
  },
};
