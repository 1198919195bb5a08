/** The values and templates from which a generated exchange is built. */
import { normalizeValue, type Random, type State, toSlotKey } from '@slotflow/core';

import { isBooleanOrDontcare, type Ontology, type OntologySlot } from '../ontology.js';
import { createValueGenerator, type GeneratorOptions } from '../value-generator.js';
import type { CorpusProfile } from './corpus-profile.js';
import { expandTemplate, fillPlaceholders } from './grammar.js';
import { selectTemplates } from './language-pack.js';

/**
 * An example value for each format, used to generate sensitive values, which the ontology does not
 * store.
 */
const FORMAT_EXAMPLES: Record<string, string> = {
  email: 'name@host.example',
  phone: '000 000 0001',
  code: 'aa-00001',
};

export interface ExchangeSlot extends OntologySlot {
  /** The slot's values other than yes, no and dontcare. */
  readonly knownValues: readonly string[];
  readonly questions: readonly string[];
  /** The slot's name as space-separated words. */
  readonly words: string;
  /** Returns a known or a synthetic value. */
  generateValue(random: Random): string | undefined;
}

export interface WordingOptions extends Omit<GeneratorOptions, 'words'> {
  readonly ontology: Ontology;
  readonly profile: CorpusProfile;
  /** Whether to use only the templates that are held out of training. */
  readonly heldOut?: boolean;
}

export function createExchangeSlots(options: WordingOptions): ExchangeSlot[] {
  const { ontology, profile } = options;
  return ontology.slots.map((slot, index) => {
    const knownValues = slot.values
      .map(([value]) => value)
      .filter((value) => !isBooleanOrDontcare(value));
    const generate = createValueGenerator(slot, { ...options, words: ontology.words });
    const fallback = slot.sensitive ? (FORMAT_EXAMPLES[slot.format ?? ''] ?? 'name') : undefined;
    return {
      ...slot,
      knownValues,
      questions: profile.questions[index]!,
      words: slot.slot.replace(/[_-]|(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase(),
      generateValue(random) {
        const example = knownValues.length > 0 ? random.pick(knownValues) : fallback;
        return example && (generate(normalizeValue(example), random) ?? knownValues[0]);
      },
    };
  });
}

/**
 * Returns an expansion of `rule` with its placeholders replaced by `values`, or undefined if the
 * language pack lacks `rule`.
 */
export type Writer = (
  rule: string,
  random: Random,
  values?: Readonly<Record<string, string>>,
) => string | undefined;

export function createWriter({ profile: { pack }, heldOut = false }: WordingOptions): Writer {
  const cache = new Map<string, string[]>();
  return (rule, random, values = {}) => {
    if (!pack) return undefined;
    const templates = cache.getOrInsertComputed(rule, () => selectTemplates(pack, rule, heldOut));
    if (templates.length === 0) return undefined;
    return fillPlaceholders(expandTemplate(random.pick(templates), pack.rules, random), values);
  };
}

/** Returns `state` with `slot` set to `value`, or unset if `value` is undefined. */
export function setSlot(state: State, slot: OntologySlot, value: string | undefined): State {
  const others = state.filter((entry) => toSlotKey(entry) !== toSlotKey(slot));
  return value === undefined
    ? others
    : [...others, { domain: slot.domain, slot: slot.slot, values: [value] }];
}
