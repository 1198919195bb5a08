/** Resolves user-defined column, key and speaker names, case-insensitively. */
import { isJsonObject, parseSpeaker, quoteText, type SlotName, type Speaker } from '@slotflow/core';

import { type Notes } from '../notes.js';
import { RecordError } from '../record-error.js';

export const IGNORE = 'ignore';

/** Each native field's aliases in priority order, in `normalizeName` form. */
const ALIASES = {
  dialog_id: ['dialogid', 'dialogueid', 'conversationid', 'sessionid', 'chatid', 'id'],
  split: ['split', 'datasplit'],
  turns: ['turns'],
  messages: ['messages'],
  states: ['states'],
  turn: ['turn', 'turnindex', 'turnnumber', 'turnid'],
  timestamp: ['timestamp', 'createdat', 'sentat', 'datetime', 'ts'],
  speaker: ['speaker', 'role', 'author', 'sender'],
  text: ['text', 'utterance', 'content', 'message'],
  user_text: ['usertext'],
  system_text: ['systemtext'],
  labelled: ['labelled', 'labeled'],
  state: ['state'],
  acts: ['acts'],
  spans: ['spans'],
};
export type Field = keyof typeof ALIASES;
export const FIELD_NAMES: readonly string[] = Object.keys(ALIASES);

/** The mapping from a record's keys to native fields and slots. */
export interface Layout<F extends Field> {
  readonly fields: { readonly [Name in F]?: string };
  readonly slots: readonly (SlotName & { readonly key: string })[];
  /** Keys that match no expected field and that `columns` does not ignore, including slot keys. */
  readonly others: readonly string[];
}

/** Normalizes `Dialog ID`, `dialog_id` and `dialogId` to the same string. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_#-]/g, '');
}

export function parseSlotColumn(name: string): SlotName | undefined {
  const match = /^([^.]*[^.\s])\s*\.\s*(\S.*)$/s.exec(name.trim());
  return match ? { domain: match[1]!, slot: match[2]! } : undefined;
}

function getChild(parent: unknown, name: string): unknown {
  if (typeof parent !== 'object' || parent === null) return undefined;
  return Object.entries(parent).find(([key]) => normalizeName(key) === name)?.[1];
}

/** A small cache is enough, because the records of a file repeat a few key sets. */
const MAX_CACHED_LAYOUTS = 32;

export class NameResolver {
  private readonly columns: Map<string, string>;
  private readonly speakerMapping: Map<string, Speaker | typeof IGNORE>;
  /** The keys of `columns` that contain a dot, each split into normalized segments. */
  private readonly paths: (readonly [name: string, segments: string[]])[];
  private readonly layouts = new Map<unknown, { keys: string[]; result: unknown }[]>();

  constructor(settings: {
    columns: Record<string, string>;
    slots: readonly string[];
    defaultDomain: string;
    speakers: Record<string, Speaker | typeof IGNORE>;
  }) {
    const indexByNormalizedName = <T>(mapping: Record<string, T>): Map<string, T> =>
      new Map(Object.entries(mapping).map(([name, target]) => [normalizeName(name), target]));
    const slotColumns = settings.slots.map((slot): [string, string] => [
      slot,
      parseSlotColumn(slot) ? slot : `${settings.defaultDomain}.${slot}`,
    ]);
    this.columns = indexByNormalizedName({
      ...Object.fromEntries(slotColumns),
      ...settings.columns,
    });
    this.paths = Object.keys(settings.columns)
      .filter((name) => name.includes('.'))
      .map((name) => [name, normalizeName(name).split('.')]);
    this.speakerMapping = indexByNormalizedName(settings.speakers);
  }

  mapsColumn(column: string): boolean {
    return this.columns.has(normalizeName(column));
  }

  /**
   * Returns `record` with the value at each dotted path of `columns` added under the path's name.
   */
  resolvePaths(record: Record<string, unknown>): Record<string, unknown> {
    let resolved = record;
    for (const [name, segments] of this.paths) {
      const value = segments.reduce<unknown>(getChild, record);
      if (value !== undefined) resolved = { ...resolved, [name]: value };
    }
    return resolved;
  }

  isSpeaker(name: string): boolean {
    return this.mapsSpeaker(name) || parseSpeaker(normalizeName(name)) !== undefined;
  }

  mapsSpeaker(speaker: string): boolean {
    return this.speakerMapping.has(normalizeName(speaker));
  }

  /** Returns undefined, and counts the utterance, if the settings map `name` to `ignore`. */
  resolveSpeaker(name: string, notes: Notes): Speaker | undefined {
    if (this.speakerMapping.size === 0 && (name === 'user' || name === 'system')) return name;
    const normalizedName = normalizeName(name);
    const mappedSpeaker = this.speakerMapping.get(normalizedName);
    if (mappedSpeaker === IGNORE) {
      notes.incrementCount(`Utterances left out as their speaker is ${quoteText(normalizedName)}`);
      return undefined;
    }
    const speaker = mappedSpeaker ?? parseSpeaker(normalizedName);
    if (speaker) return speaker;
    throw new RecordError(
      normalizedName === '' ? 'the speaker is blank' : `the speaker ${quoteText(name)} is unknown`,
      `Use user or system, or map the name to user, system or ${IGNORE} in the setting ingest.speakers.`,
    );
  }

  /** `expectedFields` must be a constant, because its identity is the cache key. */
  getLayout<F extends Field>(
    record: Record<string, unknown>,
    expectedFields: readonly F[],
  ): Layout<F> {
    return this.deriveFromKeys(
      record,
      (keys) => this.computeLayout(keys, expectedFields),
      expectedFields,
    );
  }

  /** Returns `derive` of the keys of `record`, cached under `cacheKey`. */
  deriveFromKeys<T>(record: object, derive: (keys: string[]) => T, cacheKey: unknown = derive): T {
    const keys = Object.keys(record);
    const cachedEntries = this.layouts.get(cacheKey) ?? [];
    const cacheHit = cachedEntries.find(
      (candidate) =>
        candidate.keys.length === keys.length && candidate.keys.every((key, i) => key === keys[i]),
    );
    if (cacheHit) return cacheHit.result as T;
    const result = derive(keys);
    this.layouts.set(cacheKey, [
      { keys, result },
      ...cachedEntries.slice(0, MAX_CACHED_LAYOUTS - 1),
    ]);
    return result;
  }

  /**
   * Returns the `expectedFields` of `input` under their native names. Other keys are listed in
   * `notes`.
   */
  pickFields(input: unknown, expectedFields: readonly Field[], notes: Notes): unknown {
    if (!isJsonObject(input)) return input;
    const record = this.resolvePaths(input);
    const { fields, others } = this.getLayout(record, expectedFields);
    for (const key of others) notes.addListItem('Keys left out', key);
    const picked: Record<string, unknown> = {};
    for (const field of expectedFields) picked[field] = fields[field] && record[fields[field]];
    return picked;
  }

  private computeLayout<F extends Field>(keys: string[], expectedFields: readonly F[]): Layout<F> {
    const getTarget = (key: string): string | undefined => this.columns.get(normalizeName(key));
    const unmapped = keys.filter((key) => !getTarget(key));
    const fields: { [Name in F]?: string } = {};
    for (const field of expectedFields) {
      const [key, conflictingKey] =
        [
          keys.filter((candidate) => getTarget(candidate) === field),
          ...ALIASES[field].map((alias) =>
            unmapped.filter((candidate) => normalizeName(candidate) === alias),
          ),
        ].find((matches) => matches.length > 0) ?? [];
      if (key !== undefined && conflictingKey !== undefined) {
        throw new RecordError(
          `${quoteText(key)} and ${quoteText(conflictingKey)} both name ${field}`,
          'Rename one.',
        );
      }
      if (key !== undefined) fields[field] = key;
    }
    const usedKeys = Object.values(fields);
    const isPathRoot = (key: string): boolean =>
      this.paths.some(([name, [root]]) => root === normalizeName(key) && keys.includes(name));
    const others = keys.filter(
      (key) => !usedKeys.includes(key) && getTarget(key) !== IGNORE && !isPathRoot(key),
    );
    // A `Speaker` or `SPEAKER` column implies that the slot columns were capitalized too.
    const isCapitalized = unmapped.some((key) => /^(Speaker|SPEAKER)$/.test(key));
    const slots = others.flatMap((key) => {
      const slot = parseSlotColumn(getTarget(key) ?? (isCapitalized ? key.toLowerCase() : key));
      return slot ? { ...slot, key } : [];
    });
    return { fields, slots, others };
  }
}
