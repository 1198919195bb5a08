/** ConvLab's unified format, versions 2 (`dialogue_act`) and 3 (`dialogue_acts`). */
import { stateTreeSchema, type Utterance } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord } from '../record-error.js';
import { type DialogFormat, firstHas } from './format.js';
import { convertCodePointRange, SpanList } from './offsets.js';
import { ENGLISH_DONTCARE, idSchema, optionalText, splitAlternatives } from './values.js';

const actListSchema = z
  .array(
    z.object({
      intent: z.string(),
      domain: optionalText,
      slot: optionalText,
      value: optionalText,
      start: z.int().nullish(),
      end: z.int().nullish(),
    }),
  )
  .default([]);

const actsSchema = z
  .object({ categorical: actListSchema, 'non-categorical': actListSchema, binary: actListSchema })
  .nullish();

const dialogSchema = z.object({
  dialogue_id: idSchema,
  data_split: z.string().nullish(),
  domains: z.array(z.string()).optional(),
  turns: z.array(
    z.object({
      speaker: z.string(),
      utterance: z.string(),
      state: stateTreeSchema.nullish(),
      dialogue_act: actsSchema,
      dialogue_acts: actsSchema,
    }),
  ),
});

export const convlab: DialogFormat = {
  dontcare: ENGLISH_DONTCARE,
  recognises: (sample) =>
    'dialogue_id' in sample &&
    (firstHas(sample.turns, 'utt_idx', 'dialogue_act', 'dialogue_acts') ||
      ('data_split' in sample && firstHas(sample.turns, 'utterance'))),
  read({ value }, { names, notes }) {
    const dialog = parseRecord(dialogSchema, value);
    const turns = dialog.turns.flatMap((turn): Utterance | [] => {
      const speaker = names.resolveSpeaker(turn.speaker, notes);
      if (!speaker) return [];
      const text = turn.utterance;
      const state = turn.state
        ?.map((entry) => ({
          ...entry,
          values: entry.values.flatMap((v) => splitAlternatives(v, /\|/, [])),
        }))
        .filter((entry) => entry.values.length > 0);
      const actsByKind = turn.dialogue_acts ?? turn.dialogue_act;
      if (!actsByKind) return { speaker, text, state };
      const list = new SpanList(notes);
      const acts = Object.values(actsByKind)
        .flat()
        .map(({ domain, intent, slot, value, start, end }) => {
          if (typeof start === 'number' && typeof end === 'number') {
            const range = convertCodePointRange(text, start, end);
            list.add({ domain, slot }, range, range);
          }
          return { domain, intent, slot, value };
        });
      return { speaker, text, state, acts, spans: list.spans };
    });
    return { id: dialog.dialogue_id, split: dialog.data_split, domains: dialog.domains, turns };
  },
};
