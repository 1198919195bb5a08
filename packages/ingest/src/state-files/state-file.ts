/** Parses state files (predictions or gold), which have a state for each round and no text. */
import {
  actSchema,
  escapeUnprintable,
  formatFirstIssue,
  formatLimit,
  InputError,
  isJsonObject,
  LIMITS,
  MULTIWOZ_SEPARATOR,
  parseMultiwozId,
  parseStateTree,
  type PredictedRound,
  type Split,
  SPLITS,
  type State,
} from '@slotflow/core';
import { z } from 'zod';

import { createDuplicateIdError } from './json-document.js';
import { readStateRecords } from './state-records.js';

export interface StateRecord {
  readonly location: string;
  readonly id: string;
  readonly split: Split | undefined;
  /** The state of each round, or undefined for a round without a state. */
  readonly states: readonly (State | undefined)[];
  /** The acts and confidence of each round, if present in Slotflow's format. */
  readonly extras: readonly (Omit<PredictedRound, 'state'> | undefined)[];
}

const ROUND_SHAPE = '{"state": {domain: {slot: value}}}';

const actListSchema = z
  .array(actSchema)
  .nullish()
  .transform((acts) => acts ?? undefined);
const extrasSchema = z.object({
  userActs: actListSchema,
  systemActs: actListSchema,
  // Invalid values are ignored, because other systems may use this key differently.
  confidence: z.number().min(0).max(1).optional().catch(undefined),
});

const recordSchema = z.object(
  {
    id: z.union([z.string().min(1), z.int().transform(String)], 'expected a dialog id'),
    split: z.string().trim().toLowerCase().pipe(z.enum(SPLITS)).nullish(),
    rounds: z
      .custom<unknown[]>(Array.isArray, 'expected a list with one entry per user utterance')
      .refine(({ length }) => length <= LIMITS.rounds, {
        error: () => `there are more than the limit of ${formatLimit('rounds')} rounds`,
      }),
  },
  'expected a dialog',
);

export async function readStateFile(file: string): Promise<StateRecord[]> {
  const parseWithSchema = <T>(
    schema: z.ZodType<T>,
    json: unknown,
    record: string,
    remedy: string,
  ): T => {
    const { data, error } = schema.safeParse(json);
    if (error)
      throw new InputError({
        file,
        record,
        cause: escapeUnprintable(formatFirstIssue(error)),
        remedy,
      });
    return data;
  };
  const layoutRemedy = `Write {id: [ROUND, ...]}, or one {"id", "rounds": [ROUND, ...]} a line, where ROUND is ${ROUND_SHAPE}.`;
  const records = (await readStateRecords(file)).map(({ location, value }) => ({
    location,
    ...parseWithSchema(recordSchema, value, location, layoutRemedy),
  }));
  if (records.length === 0) {
    throw new InputError({ file, cause: 'it holds no dialog', remedy: layoutRemedy });
  }
  // Some published files store each round as a state tree with no `state` key. A file never mixes
  // the two forms.
  const isWrapped = records.some(({ rounds }) => rounds.some(hasStateKey));
  const keys = new Set<string>();
  return records.map(({ location, id, split, rounds }) => {
    const key = `${split ?? ''} ${id}`;
    if (keys.has(key)) throw createDuplicateIdError(id, file, location);
    keys.add(key);
    const isMultiwoz = parseMultiwozId(id) !== undefined;
    const states = rounds.map((round, index) => {
      const tree = isWrapped && isJsonObject(round) ? round.state : round;
      if (tree === undefined || tree === null) return undefined;
      const state = parseStateTree(tree);
      if (!Array.isArray(state) || state.length > LIMITS.stateSlots) {
        throw new InputError({
          file,
          record: `${location}, round ${index + 1}`,
          cause: Array.isArray(state)
            ? `it sets more than the limit of ${formatLimit('stateSlots')} slots`
            : escapeUnprintable(formatFirstIssue({ issues: [state] })),
          remedy: `Write each round as ${ROUND_SHAPE}.`,
        });
      }
      return isMultiwoz ? splitAlternatives(state) : state;
    });
    const extras = rounds.map((round, index) =>
      isWrapped &&
      isJsonObject(round) &&
      (round.userActs || round.systemActs || typeof round.confidence === 'number')
        ? parseWithSchema(
            extrasSchema,
            round,
            `${location}, round ${index + 1}`,
            'Write each act as {domain, intent, slot, value}.',
          )
        : undefined,
    );
    return { location, id, split: split ?? undefined, states, extras };
  });
}

export function hasStateKey(round: unknown): boolean {
  return isJsonObject(round) && 'state' in round;
}

function splitAlternatives(state: State): State {
  if (!state.some(({ values }) => MULTIWOZ_SEPARATOR.test(values[0]!))) return state;
  return state.map((entry) => {
    const values = entry.values.flatMap((value) => value.split(MULTIWOZ_SEPARATOR));
    return values.includes('') ? entry : { ...entry, values };
  });
}
