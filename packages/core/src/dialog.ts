import { z } from 'zod';

import { int32, list, optional, struct, text } from './columns.js';
import { type SlotValue, type State, stateToTree, stateTreeSchema } from './state.js';
import { defineTable, type Table } from './table.js';

export const SPLITS = ['train', 'dev', 'test'] as const;
export type Split = (typeof SPLITS)[number];

export const SPEAKERS = ['user', 'system'] as const;
export type Speaker = (typeof SPEAKERS)[number];

/** A dialog act. The domain, slot and value are `""` where the act has none. */
export interface Act {
  readonly domain: string;
  readonly intent: string;
  readonly slot: string;
  readonly value: string;
}

/** The `[start, end)` offsets of a slot value in an utterance, in UTF-16 code units. */
export interface Span {
  readonly domain: string;
  readonly slot: string;
  readonly start: number;
  readonly end: number;
}

export interface Utterance {
  readonly speaker: Speaker;
  readonly text: string;
  /** The full state after a user utterance. Absent when the round is unlabelled. */
  readonly state?: State | undefined;
  readonly acts?: readonly Act[] | undefined;
  readonly spans?: readonly Span[] | undefined;
}

export interface Dialog {
  readonly id: string;
  readonly split: Split;
  readonly turns: readonly Utterance[];
}

export const actSchema: z.ZodType<Act> = z.object({
  domain: z.string().default(''),
  intent: z.string(),
  slot: z.string().default(''),
  value: z.string().default(''),
});

export const spanSchema: z.ZodType<Span> = z.object({
  domain: z.string(),
  slot: z.string(),
  start: z.int().nonnegative(),
  end: z.int().nonnegative(),
});

/** Parses a dialog as `dialogToJson` writes it. */
export const dialogSchema: z.ZodType<Dialog> = z.object({
  id: z.string().min(1),
  split: z.enum(SPLITS),
  turns: z.array(
    z.object({
      speaker: z.enum(SPEAKERS),
      text: z.string(),
      state: stateTreeSchema.optional(),
      acts: z.array(actSchema).optional(),
      spans: z.array(spanSchema).optional(),
    }),
  ),
});

/** Serializes a dialog as one line of native JSON Lines, without the newline. */
export function dialogToJson({ id, split, turns }: Dialog): string {
  return JSON.stringify({
    id,
    split,
    turns: turns.map(({ speaker, text, state, acts, spans }) => ({
      speaker,
      text,
      state: state && stateToTree(state),
      acts,
      spans,
    })),
  });
}

/** Returns the user utterances of `dialog`, one per round. */
export function getRounds<T extends Utterance>(dialog: { readonly turns: readonly T[] }): T[] {
  return dialog.turns.filter((turn) => turn.speaker === 'user');
}

/** Returns a copy without states, acts or spans, which are unknown at prediction time. */
export function stripGold({ id, split, turns }: Dialog): Dialog {
  return { id, split, turns: turns.map(({ speaker, text }) => ({ speaker, text })) };
}

export const stateColumn = list(
  struct<SlotValue>({ domain: text(), slot: text(), values: list(text()) }),
);

export const actsColumn = list(
  struct<Act>({ domain: text(), intent: text(), slot: text(), value: text() }),
);

export const utteranceColumns = {
  speaker: text<Speaker>(),
  text: text(),
  state: optional(stateColumn),
  acts: optional(actsColumn),
  spans: optional(
    list(struct<Span>({ domain: text(), slot: text(), start: int32(), end: int32() })),
  ),
};

/** The Arrow schema of every stream of dialogs: one row per dialog. */
export const dialogTable: Table<Dialog> = defineTable<Dialog>({
  id: text(),
  split: text<Split>(),
  turns: list(struct<Utterance>(utteranceColumns)),
});
