/**
 * Slotflow's native format, one dialog per record: `{id, split, turns: [{speaker, text, state}]}`.
 */
import {
  isJsonObject,
  parseStateTree,
  spanSchema,
  type Speaker,
  type State,
  stateTreeSchema,
  type Utterance,
} from '@slotflow/core';
import { z } from 'zod';

import type { Notes } from '../notes.js';
import { parseRecord } from '../record-error.js';
import { parseSlotColumn } from './field-names.js';
import type { DialogFormat } from './format.js';
import { sortByTimestamp } from './timestamps.js';
import { getTimestampText, idSchema, optionalText } from './values.js';

const DIALOG_FIELDS = ['dialog_id', 'split', 'states', 'turns'] as const;
export const TURN_FIELDS = ['speaker', 'text', 'state', 'acts', 'spans', 'timestamp'] as const;

/** The list form of a state in Slotflow's Arrow files, which other tools preserve on conversion. */
const stateListSchema = z.array(
  z.object({ domain: z.string(), slot: z.string(), values: z.array(z.string().min(1)).min(1) }),
);

const dialogSchema = z.object({
  split: z.string().nullish(),
  states: z.literal('full').nullish(),
  turns: z.array(z.unknown()),
});

export const turnSchema = z.object({
  speaker: z.string(),
  text: z.union([z.string(), z.number().transform(String)], 'expected the utterance as a string'),
  state: z.unknown().optional(),
  timestamp: z.unknown().optional(),
  acts: z
    .array(
      z.object({
        domain: optionalText,
        intent: z.string(),
        slot: optionalText,
        value: optionalText,
      }),
    )
    .nullish(),
  spans: z.array(z.preprocess(normalizeSpanOffsets, spanSchema)).nullish(),
});

/**
 * Parquet and Arrow return 64-bit integers as BigInt, and `parseExactJson` returns `5.0` as a
 * string.
 */
function normalizeSpanOffsets(span: unknown): unknown {
  const { start, end } = (span ?? {}) as Record<string, unknown>;
  if (typeof start === 'number' && typeof end === 'number') return span;
  const toNumber = (offset: unknown): unknown =>
    typeof offset === 'bigint' || (typeof offset === 'string' && /^\d+\.0+$/.test(offset))
      ? Number(offset)
      : offset;
  return isJsonObject(span) ? { ...span, start: toNumber(start), end: toNumber(end) } : span;
}

/** Whether `turnSchema` would return `fields` unchanged, which is true of most turns and cheaper to test. */
function isPlainTurn(fields: unknown): fields is z.infer<typeof turnSchema> {
  if (!isJsonObject(fields)) return false;
  const { speaker, text, acts, spans } = fields;
  return typeof speaker === 'string' && typeof text === 'string' && (acts ?? spans) === undefined;
}

/** Returns undefined for an unlabelled round. */
export function parseState(
  state: unknown,
  defaultDomain: string,
  ...path: (string | number)[]
): State | undefined {
  if (state === undefined || state === null) return undefined;
  const asList = Array.isArray(state) ? stateListSchema.safeParse(state).data : undefined;
  if (asList) return asList;
  const tree = nestFlatState(state, defaultDomain);
  // A zod transform costs more than the parse, so zod runs only to word the error.
  const parsed = parseStateTree(tree);
  return Array.isArray(parsed) ? parsed : parseRecord(stateTreeSchema, tree, ...path, 'state');
}

/** Converts `{slot: value}` or `{"domain.slot": value}` to `{domain: {slot: value}}`. */
function nestFlatState(state: unknown, defaultDomain: string): unknown {
  if (!isJsonObject(state) || Object.values(state).some(isJsonObject)) return state;
  const tree = Object.create(null) as Record<string, Record<string, unknown>>;
  for (const [key, value] of Object.entries(state)) {
    const { domain, slot } = parseSlotColumn(key) ?? { domain: defaultDomain, slot: key };
    (tree[domain] ??= Object.create(null) as Record<string, unknown>)[slot] = value;
  }
  return tree;
}

export function toUtterance(
  speaker: Speaker,
  { text, state, acts, spans }: Omit<z.infer<typeof turnSchema>, 'speaker'>,
  defaultDomain: string,
  ...path: (string | number)[]
): Utterance {
  return {
    speaker,
    text,
    state: parseState(state, defaultDomain, ...path),
    acts: acts ?? undefined,
    spans: spans ?? undefined,
  };
}

export function orderUtterances(
  entries: readonly { utterance: Utterance; timestamp: unknown }[],
  notes: Notes,
): Utterance[] {
  const sorted = entries.some(({ timestamp }) => timestamp !== undefined)
    ? sortByTimestamp(entries, ({ timestamp }) => getTimestampText(timestamp), notes)
    : undefined;
  return (sorted ?? entries).map(({ utterance }) => utterance);
}

export const native: DialogFormat = {
  native: true,
  recognises: (sample, names) => names.getLayout(sample, DIALOG_FIELDS).fields.turns !== undefined,
  read({ value }, { settings, names, notes }) {
    const fields = names.pickFields(value, DIALOG_FIELDS, notes);
    const { split, states, turns } = parseRecord(dialogSchema, fields);
    const entries = turns.flatMap((rawTurn, i) => {
      const turnFields = names.pickFields(rawTurn, TURN_FIELDS, notes);
      const turn = isPlainTurn(turnFields)
        ? turnFields
        : parseRecord(turnSchema, turnFields, 'turns', i);
      const speaker = names.resolveSpeaker(turn.speaker, notes);
      if (!speaker) return [];
      const utterance = toUtterance(speaker, turn, settings.defaultDomain, 'turns', i);
      return { utterance, timestamp: turn.timestamp };
    });
    return {
      id: parseRecord(idSchema, (fields as { dialog_id: unknown }).dialog_id, 'id'),
      split,
      hasFullStates: states === 'full',
      turns: orderUtterances(entries, notes),
    };
  },
};
