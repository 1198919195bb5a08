/** Google's simulated dialogs (Sim-M, Sim-R): a turn is the system's utterance, then the user's. */
import type { Speaker, Utterance } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord } from '../record-error.js';
import { type DialogFormat, firstHas } from './format.js';
import { findTokenRange, SpanList } from './offsets.js';
import { idSchema, optionalText } from './values.js';

const utteranceSchema = z.object({
  text: z.string(),
  tokens: z.array(z.string()).default([]),
  slots: z
    .array(z.object({ slot: z.string(), start: z.int(), exclusive_end: z.int() }))
    .default([]),
});

const actsSchema = z
  .array(z.object({ type: z.string(), slot: optionalText, value: optionalText }))
  .nullish();

const dialogSchema = z.object({
  dialogue_id: idSchema,
  turns: z.array(
    z.object({
      system_utterance: utteranceSchema.nullish(),
      system_acts: actsSchema,
      user_utterance: utteranceSchema,
      user_acts: actsSchema,
      user_intents: z.array(z.string()).nullish(),
      dialogue_state: z.array(z.object({ slot: z.string(), value: optionalText })).nullish(),
    }),
  ),
});

export const m2m: DialogFormat = {
  recognises: (sample) => firstHas(sample.turns, 'user_utterance'),
  read({ value }, { notes }) {
    const { dialogue_id: id, turns } = parseRecord(dialogSchema, value);
    // The files have no domain field, so infer it from ids and intents: `movies_00000004`,
    // `BUY_MOVIE_TICKETS`.
    const hints = `${id} ${turns[0]?.user_intents?.join() ?? ''}`.toLowerCase();
    const domain = /movie|restaurant/.exec(hints)?.[0] ?? 'default';

    function createUtterance(
      speaker: Speaker,
      { text, tokens, slots }: z.infer<typeof utteranceSchema>,
      rawActs: z.infer<typeof actsSchema>,
    ): Utterance {
      const list = new SpanList(notes);
      for (const { slot, start, exclusive_end: end } of slots) {
        const range = findTokenRange(text, tokens, start, end);
        list.add({ domain, slot }, range, range);
      }
      const acts = rawActs?.map(({ type, slot, value }) => ({ domain, intent: type, slot, value }));
      return { speaker, text, acts, spans: list.spans };
    }

    return {
      id,
      domains: [domain],
      turns: turns.flatMap((turn) => {
        const state = turn.dialogue_state
          ?.filter(({ value }) => value !== '')
          .map(({ slot, value }) => ({ domain, slot, values: [value] }));
        const user = { ...createUtterance('user', turn.user_utterance, turn.user_acts), state };
        const system = turn.system_utterance;
        return system ? [createUtterance('system', system, turn.system_acts), user] : [user];
      }),
    };
  },
};
