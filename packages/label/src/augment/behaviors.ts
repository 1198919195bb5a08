/**
 * The user behaviors that augmentation generates. Each produces one exchange from a given state.
 */
import { DONTCARE, normalizeValue, type Random, type State, toSlotKey } from '@slotflow/core';

import { isBooleanOrDontcare } from '../ontology.js';
import { WEEKDAYS } from '../schema/date.js';
import type { CorpusProfile } from './corpus-profile.js';
import { type ExchangeSlot, setSlot, type Writer } from './exchange-context.js';
import { addTypo, generateNonLexicalReply } from './noise.js';

export interface Situation {
  readonly state: State;
  /** The slots of the active domain. */
  readonly slots: readonly ExchangeSlot[];
  /** The unset slot that the system has just requested, if any. */
  readonly asked: ExchangeSlot | undefined;
  readonly profile: CorpusProfile;
  readonly write: Writer;
  readonly random: Random;
}

export interface Reply {
  /** The user utterance, or undefined if the language pack has no template for the exchange. */
  readonly text: string | undefined;
  readonly state: State;
  /** The slot values in `text`, which noise must not modify. */
  readonly values?: readonly string[];
}

/** Generates a reply, or returns undefined if the behavior does not apply to `situation`. */
type Behavior = (situation: Situation) => Reply | undefined;

const MENTION_RULES: Record<string, string> = {
  time: 'mentionTime',
  date: 'mentionDay',
  weekday: 'mentionDay',
  number: 'mentionNumber',
};

function pickOptional<T>(items: readonly T[], random: Random): T | undefined {
  return items.length > 0 ? random.pick(items) : undefined;
}

function getValue({ state }: Situation, slot: ExchangeSlot): string | undefined {
  return state.find((entry) => toSlotKey(entry) === toSlotKey(slot))?.values[0];
}

/**
 * Samples a filled slot whose value is unique in the state, so that the value identifies the slot.
 */
function pickSetSlot(situation: Situation): { slot: ExchangeSlot; old: string } | undefined {
  const candidates = situation.slots.flatMap((slot) => {
    const old = getValue(situation, slot);
    const holders = situation.state.filter(({ values }) => values[0] === old);
    return old !== undefined && !isBooleanOrDontcare(old) && holders.length === 1
      ? [{ slot, old }]
      : [];
  });
  return pickOptional(candidates, situation.random);
}

/**
 * Samples a value for `slot`, from train values only if `known` is true. Returns undefined if the
 * value is already in the state.
 */
function pickNewValue(
  { state, random }: Situation,
  slot: ExchangeSlot,
  known = false,
): string | undefined {
  const value = known ? pickOptional(slot.knownValues, random) : slot.generateValue(random);
  const isHeld = state.some(({ values }) => normalizeValue(values[0]!) === value?.toLowerCase());
  return isHeld ? undefined : value;
}

/**
 * Samples a slot to negate, preferring the requested slot. Returns undefined for a sensitive slot,
 * or if train labels assign the slot's negated values.
 */
function pickNegatableSlot({ asked, slots, profile, random }: Situation): ExchangeSlot | undefined {
  const slot = asked && random.chance(0.65) ? asked : random.pick(slots);
  const isExcluded =
    slot.sensitive || profile.contradictions.includes(`negation ${toSlotKey(slot)}`);
  return isExcluded ? undefined : slot;
}

/** Whether `slot` is the only slot of its value type in the active domain. */
function hasUniqueType({ slots }: Situation, slot: ExchangeSlot): boolean {
  return slots.every((other) => other === slot || other.type !== slot.type);
}

/** Creates a behavior whose reply mentions a value and leaves the state unchanged. */
function createNoOpMentionBehavior(
  getRule: (slot: ExchangeSlot, random: Random) => string,
): Behavior {
  return (situation) => {
    const { state, write, random } = situation;
    const slot = pickNegatableSlot(situation);
    const value = slot && pickNewValue(situation, slot, random.chance(0.5));
    if (!slot || !value) return undefined;
    return { text: write(getRule(slot, random), random, { value }), state, values: [value] };
  };
}

/**
 * Randomly misspells or abbreviates a weekday `value`. Weekdays are a closed set in every corpus,
 * so the result never denotes a new value.
 */
function misspellWeekday(value: string, slot: ExchangeSlot, random: Random): string {
  const day = value.toLowerCase();
  if (!WEEKDAYS.includes(day) || !slot.knownValues.includes(value) || random.chance(0.65))
    return value;
  if (random.chance(0.4)) return day.slice(0, /^t/.test(day) ? 3 + random.nextInt(2) : 3);
  const typo = addTypo(day, random);
  return random.chance(0.3) ? addTypo(typo, random) : typo;
}

/** Maps each behavior name to its relative sampling weight and its implementation. */
const BEHAVIORS: Record<string, readonly [weight: number, behavior: Behavior]> = {
  stalling: [3, ({ state, write, random }) => ({ text: write('stall', random), state })],
  offTopic: [4, ({ state, write, random }) => ({ text: write('offTopic', random), state })],
  borrowed: [
    1,
    ({ state, asked, profile, random }) => {
      // Requires a requested slot: otherwise a real utterance could be read as accepting the
      // system's offer.
      const text = asked && random.chance(0.7) && pickOptional(profile.neutralUtterances, random);
      return asked && { text: text || generateNonLexicalReply(random), state };
    },
  ],
  answer: [
    6,
    (situation) => {
      const { state, asked, write, random, profile } = situation;
      // Without a language pack, there is no text for a value whose label differs from its surface
      // form.
      const value = asked && (profile.pack || asked.verbatim) && pickNewValue(situation, asked);
      if (!asked || !value) return undefined;
      const typed = misspellWeekday(value, asked, random);
      const text = (random.chance(0.7) && write('answer', random, { value: typed })) || typed;
      return { text, state: setSlot(state, asked, value), values: [typed] };
    },
  ],
  mention: [
    3,
    createNoOpMentionBehavior(({ format, open }, random) =>
      random.chance(0.5)
        ? (MENTION_RULES[format ?? ''] ?? (open ? 'mentionName' : 'mention'))
        : 'mention',
    ),
  ],
  negation: [3, createNoOpMentionBehavior(() => 'negation')],
  preference: [
    2,
    (situation) => {
      const { state, asked, write, random } = situation;
      const slot = pickNegatableSlot(situation);
      if (!slot || (slot !== asked && !hasUniqueType(situation, slot))) return undefined;
      const value = pickNewValue(situation, slot, slot !== asked);
      const other = pickNewValue(situation, slot, random.chance(0.7));
      if (!value || !other || value === other) return undefined;
      const text = write('preference', random, { value, other });
      return { text, state: setSlot(state, slot, value), values: [value, other] };
    },
  ],
  correction: [
    4,
    (situation) => {
      const { state, write, random } = situation;
      const { slot, old } = pickSetSlot(situation) ?? {};
      const value = slot && pickNewValue(situation, slot);
      if (!slot || !old || !value) return undefined;
      const text = write('correction', random, { value, old, slot: slot.words });
      return { text, state: setSlot(state, slot, value), values: [value, old] };
    },
  ],
  change: [
    2,
    (situation) => {
      const { state, write, random } = situation;
      const { slot } = pickSetSlot(situation) ?? {};
      if (!slot || !hasUniqueType(situation, slot)) return undefined;
      const value = pickNewValue(situation, slot, !slot.format);
      if (!value) return undefined;
      const text = write('change', random, { value, slot: slot.words });
      return { text, state: setSlot(state, slot, value), values: [value] };
    },
  ],
  retraction: [
    4,
    (situation) => {
      const { state, write, random } = situation;
      const { slot, old } = pickSetSlot(situation) ?? {};
      if (!slot || !old) return undefined;
      const rule = random.pick(['retractValue', 'retractSlot']);
      const text = write(rule, random, { old, slot: slot.words });
      return { text, state: setSlot(state, slot, undefined), values: [old] };
    },
  ],
  restart: [
    1.5,
    ({ state, write, random }) =>
      state.length > 0 ? { text: write('restart', random), state: [] } : undefined,
  ],
  dontcare: [
    3,
    ({ state, asked, slots, write, random }) => {
      const namesSlot = !asked || random.chance(0.35);
      const slot = asked && random.chance(namesSlot ? 0.6 : 1) ? asked : random.pick(slots);
      if (slot.sensitive) return undefined;
      const text = write(namesSlot ? 'dontcareSlot' : 'dontcare', random, { slot: slot.words });
      return { text, state: setSlot(state, slot, DONTCARE) };
    },
  ],
};

/** Lists each behavior whose kind is not in `excludedKinds`, repeated in proportion to its weight. */
export function listWeightedBehaviors(excludedKinds: readonly string[]): Behavior[] {
  return Object.entries(BEHAVIORS)
    .filter(([kind]) => !excludedKinds.includes(kind))
    .flatMap(([, [weight, behavior]]) => Array.from({ length: 2 * weight }, () => behavior));
}
