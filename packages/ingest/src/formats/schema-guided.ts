/** The format of SGD and MultiWOZ 2.2: each turn has one frame per service. */
import { type Act, isJsonObject, LIMITS, type SlotValue, type Utterance } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord, RecordError } from '../record-error.js';
import type { RawRecord } from '../records/raw-record.js';
import { type DialogFormat, firstHas, type RawDialog, type ReadContext } from './format.js';
import { actTableSchema, getActDomain, parseActTable, spanInfoSchema } from './multiwoz-acts.js';
import { convertCodePointRange, findValueRange, SpanList } from './offsets.js';
import { idSchema } from './values.js';

const frameSchema = z.object({
  service: z.string().trim().min(1),
  actions: z
    .array(
      z.object({
        act: z.string(),
        slot: z.string().optional(),
        values: z.array(z.string()).optional(),
      }),
    )
    .optional(),
  /** In 2.2, an entry with `copy_from` has no offsets. */
  slots: z
    .array(
      z.object({
        slot: z.string(),
        start: z.int().optional(),
        exclusive_end: z.int().optional(),
        value: z.unknown().optional(),
      }),
    )
    .optional(),
  // Iterated manually, because `z.record` drops a key named `__proto__`.
  state: z
    .object({ slot_values: z.custom<object>(isJsonObject, 'expected {slot: [values]}') })
    .optional(),
});
type Frame = z.infer<typeof frameSchema>;

const dialogSchema = z.object({
  dialogue_id: idSchema,
  services: z.array(z.string()).optional(),
  turns: z.array(
    z.object({
      speaker: z.string(),
      utterance: z.string(),
      turn_id: idSchema.optional(),
      frames: z.array(frameSchema),
    }),
  ),
});

const valuesSchema = z.array(z.string());

const actsEntrySchema = z
  .record(
    z.string(),
    z.object({ dialog_act: actTableSchema.optional(), span_info: spanInfoSchema }),
  )
  .optional();

export const sgd: DialogFormat = {
  recognises: (sample) => firstHas(sample.turns, 'frames'),
  read: (record, context) => readDialog(record, context, (_, slot) => slot),
};

export const multiwoz22: DialogFormat = {
  takesActs: true,
  recognises: (sample) => firstHas(sample.turns, 'frames') && firstHas(sample.turns, 'turn_id'),
  read: (record, context) =>
    readDialog(record, context, (domain, slot) =>
      slot.startsWith(`${domain}-`) ? slot.slice(domain.length + 1) : slot,
    ),
};

type SlotNamer = (domain: string, slot: string) => string;

function readDialog({ value }: RawRecord, context: ReadContext, mapSlotName: SlotNamer): RawDialog {
  const { names, notes } = context;
  const { dialogue_id: id, services: domains, turns: rawTurns } = parseRecord(dialogSchema, value);
  const actsByTurn = parseRecord(actsEntrySchema, context.getActs(id), 'acts file');
  // A turn has frames only for its active services; other services retain their state.
  const services = new Map<string, SlotValue[]>();
  const turns: Utterance[] = [];
  let [roundCount, labelled] = [0, false];
  for (const [index, { utterance: text, frames, ...turn }] of rawTurns.entries()) {
    const speaker = names.resolveSpeaker(turn.speaker, notes);
    if (!speaker) continue;
    const list = new SpanList(notes);
    const addSpan = (
      domain: string,
      slot: string,
      value: unknown,
      start: number,
      end: number,
    ): void => {
      const declaredRange = convertCodePointRange(text, start, end);
      const checkable = typeof value === 'string' && value !== 'dontcare';
      list.add(
        { domain, slot },
        declaredRange,
        checkable ? findValueRange(text, value, declaredRange) : declaredRange,
      );
    };
    const acts: Act[] = [];
    for (const frame of frames) {
      const domain = frame.service;
      if (frame.state) {
        const entries = parseFrameState(frame, mapSlotName, index);
        labelled = true;
        if (entries.length > 0) services.set(domain, entries);
        else services.delete(domain);
        if (speaker === 'system' && entries.length > 0) {
          throw new RecordError(
            `turns.${index}: a system turn has a state`,
            'Move it to the user turn.',
          );
        }
      }
      for (const { act: intent, slot = '', values } of frame.actions ?? []) {
        for (const value of values?.length ? values : ['']) {
          acts.push({ domain, intent, slot: mapSlotName(domain, slot), value });
        }
      }
      for (const { slot, value, start, exclusive_end: end } of frame.slots ?? []) {
        if (start !== undefined && end !== undefined)
          addSpan(domain, mapSlotName(domain, slot), value, start, end);
        else notes.incrementCount('Spans left out as they only name the slot that they copy');
      }
    }
    const extra = actsByTurn?.[turn.turn_id ?? index];
    for (const [act, slot, value, start, end] of extra?.span_info ?? []) {
      addSpan(getActDomain(act), slot, value, start, end);
    }
    const state: SlotValue[] | undefined = speaker === 'user' && labelled ? [] : undefined;
    if (state)
      for (const entries of services.values()) for (const entry of entries) state.push(entry);
    turns.push({
      speaker,
      text,
      state,
      acts: parseActTable(extra?.dialog_act) ?? acts,
      spans: list.spans,
    });
    if (speaker === 'user') roundCount++;
    // `checkTurns` will reject the dialog, and accumulating more states could exhaust memory first.
    if (roundCount > LIMITS.rounds || (state?.length ?? 0) > LIMITS.stateSlots) break;
  }
  return { id, domains, turns };
}

function parseFrameState(
  { service: domain, state }: Frame,
  mapSlotName: SlotNamer,
  turn: number,
): SlotValue[] {
  const entries: SlotValue[] = [];
  for (const [slot, rawValues] of Object.entries(state!.slot_values)) {
    const values = parseRecord(valuesSchema, rawValues, 'turns', turn, 'slot_values', slot).filter(
      Boolean,
    );
    if (values.length > 0) entries.push({ domain, slot: mapSlotName(domain, slot), values });
  }
  return entries;
}
