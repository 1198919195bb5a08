import { z } from 'zod';

export const DONTCARE = 'dontcare';

export interface SlotName {
  readonly domain: string;
  readonly slot: string;
}

export interface SlotValue extends SlotName {
  /** Alternatives meaning "any of". Never empty; a prediction has exactly one. */
  readonly values: readonly string[];
}

/**
 * The user's constraints so far, with one entry per set slot. A list rather than nested objects, so
 * that a slot may be named `__proto__` or `constructor`.
 */
export type State = readonly SlotValue[];

/** The JSON representation of a state: domain > slot > value. */
export type StateTree = Record<string, Record<string, string | readonly string[]>>;

/** Returns a Map key that is unique per (domain, slot), even if the names contain dots. */
export function toSlotKey({ domain, slot }: SlotName): string {
  return `${domain}\u001f${slot}`;
}

/** Formats a slot name for display as `domain.slot`. */
export function formatSlotLabel({ domain, slot }: SlotName): string {
  return `${domain}.${slot}`;
}

const NORMALIZED_PATTERN = /^[!-@[-~]+(?: [!-@[-~]+)*$/;

/** Normalizes `value` for comparison: NFC, lower case, single spaces. */
export function normalizeValue(value: string): string {
  if (NORMALIZED_PATTERN.test(value)) return value;
  return value.normalize('NFC').toLowerCase().replace(/\s+/gu, ' ').trim();
}

/** Whether two lists of alternatives have a value in common, which counts as unchanged. */
export function hasCommonValue(a: readonly string[], b: readonly string[]): boolean {
  return a.some((x) => b.some((y) => x === y || normalizeValue(x) === normalizeValue(y)));
}

/** The entries of `state` that are new or different since `previous`. */
export function getChangedSlots(previous: State, state: State): SlotValue[] {
  const before = new Map(previous.map((entry) => [toSlotKey(entry), entry.values]));
  return state.filter((entry) => !hasCommonValue(before.get(toSlotKey(entry)) ?? [], entry.values));
}

export function stateToTree(state: State): StateTree {
  const tree = Object.create(null) as StateTree;
  for (const { domain, slot, values } of state) {
    const slots = (tree[domain] ??= Object.create(null) as StateTree[string]);
    slots[slot] = values.length === 1 ? values[0]! : values;
  }
  return tree;
}

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A validation error in a state tree, with its path. */
export interface StateTreeError {
  readonly path: string[];
  readonly message: string;
}

/** Parses a state tree. `""`, null and `[]` are unset; a number or boolean is read as its text. */
export function parseStateTree(tree: unknown): SlotValue[] | StateTreeError {
  if (!isJsonObject(tree)) return { path: [], message: 'expected {domain: {slot: value}}' };
  const state: SlotValue[] = [];
  for (const domain of Object.keys(tree)) {
    const slots = tree[domain];
    if (slots === null) continue;
    if (!isJsonObject(slots))
      return { path: [domain], message: 'expected a domain as {slot: value}' };
    for (const slot of Object.keys(slots)) {
      const value = slots[slot];
      const values = typeof value === 'string' && value !== '' ? [value] : parseAlternatives(value);
      if (!values)
        return { path: [domain, slot], message: 'expected a string or a list of strings' };
      if (values.length > 0) state.push({ domain, slot, values });
    }
  }
  return state;
}

function parseAlternatives(value: unknown): string[] | undefined {
  const items = [value].flat().filter((item) => (item ?? '') !== '');
  return items.some((item) => typeof item === 'object') ? undefined : items.map(String);
}

/** Avoids `z.record`, which drops a key named `__proto__`. */
export const stateTreeSchema: z.ZodType<State> = z.unknown().transform((tree, context) => {
  const state = parseStateTree(tree);
  if (Array.isArray(state)) return state;
  context.addIssue({ code: 'custom', ...state });
  return z.NEVER;
});
