/** WOZ 2.0: one restaurant dialog per record, one round per turn. */
import type { Act, State, Utterance } from '@slotflow/core';
import { z } from 'zod';

import { parseRecord } from '../record-error.js';
import { type DialogFormat, firstHas } from './format.js';
import { ENGLISH_DONTCARE, idSchema, optionalText } from './values.js';

const domain = 'restaurant';

const pairSchema = z.tuple([z.string(), optionalText]);
const actSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['inform', 'request']));
const beliefSchema = z.array(z.object({ act: actSchema, slots: z.array(pairSchema) }));

const dialogSchema = z.object({
  dialogue_idx: idSchema,
  dialogue: z.array(
    z.object({
      system_transcript: optionalText,
      /** A string is a requested slot; a pair asks the user to confirm a value. */
      system_acts: z.array(z.union([z.string(), pairSchema])).optional(),
      transcript: z.string(),
      turn_label: z.array(pairSchema).optional(),
      belief_state: beliefSchema.nullish(),
    }),
  ),
});

export const woz: DialogFormat = {
  dontcare: [...ENGLISH_DONTCARE, 'es ist egal'],
  // Excludes MultiWOZ converted to this format, which adds `domains` and has other domains than
  // restaurant.
  recognises: (sample) => firstHas(sample.dialogue, 'transcript') && !('domains' in sample),
  read({ value }) {
    const dialog = parseRecord(dialogSchema, value);
    const turns = dialog.dialogue.flatMap((turn): Utterance[] => {
      const user: Utterance = {
        speaker: 'user',
        text: turn.transcript,
        state: turn.belief_state ? parseBeliefState(turn.belief_state) : undefined,
        acts: turn.turn_label?.map(([slot, value]) =>
          slot === 'request' ? createAct('request', value) : createAct('inform', slot, value),
        ),
      };
      if (turn.system_transcript === '') return [user];
      const acts = turn.system_acts?.map((systemAct) =>
        typeof systemAct === 'string'
          ? createAct('request', systemAct)
          : createAct('confirm', ...systemAct),
      );
      return [{ speaker: 'system', text: turn.system_transcript, acts }, user];
    });
    return { id: dialog.dialogue_idx, domains: [domain], turns };
  },
};

function createAct(intent: string, slot: string, value = ''): Act {
  return { domain, intent, slot, value };
}

/** If a slot is listed twice, the later entry overrides the earlier one. */
function parseBeliefState(belief: z.infer<typeof beliefSchema>): State {
  const informed = belief.flatMap((entry) => (entry.act === 'inform' ? entry.slots : []));
  return [...new Map(informed)]
    .filter(([, value]) => value !== '')
    .map(([slot, value]) => ({ domain, slot, values: [value] }));
}
