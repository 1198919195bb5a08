/** The kinds of generated case, each with the state that its last reply must produce. */
import {
  createRandom,
  type Dialog,
  DONTCARE,
  normalizeValue,
  type Random,
  type State,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import type { SlotContext } from './contexts.js';
import { createSlotPhrases, getHeadWord } from './slot-phrase.js';
import { SlotScenario } from './slot-scenario.js';
import { isBooleanSlot, misspellValue } from './slot-values.js';
import { ENGLISH_TEMPLATES, isEnglish, NEUTRAL_TEMPLATES, type Templates } from './templates.js';

/** Returns the turns of one case, or undefined if the kind does not apply to the slot or language. */
type CaseBuilder = (scenario: SlotScenario, random: Random) => Utterance[] | undefined;

/**
 * The maximum number of attempts per case and slot. Duplicate and inapplicable cases are retried.
 */
const ATTEMPTS_PER_CASE = 4;

/**
 * Builds a case in which the system asks for the slot, and the reply `text` sets it to any of
 * `values`.
 */
function buildReply(
  scenario: SlotScenario,
  random: Random,
  text: string,
  values: readonly string[],
): Utterance[] {
  const { turns, state } = scenario.createQuestionPrefix(random);
  return [...turns, { speaker: 'user', text, state: scenario.updateState(state, values) }];
}

function buildAnswer(
  scenario: SlotScenario,
  random: Random,
  templates: readonly string[] | undefined,
  value: string | undefined,
): Utterance[] | undefined {
  if (!templates || value === undefined) return undefined;
  return buildReply(scenario, random, scenario.renderText(templates, random, value), [value]);
}

/** Creates a builder for replies that must leave the state unchanged. */
function createNonAnswerBuilder(name: keyof Templates, hasValue: boolean): CaseBuilder {
  return (scenario, random) => {
    const templates = scenario.templates[name];
    const value = scenario.pickValue(random);
    if (!templates || (hasValue && (value === undefined || isBooleanSlot(scenario.slot))))
      return undefined;
    return buildReply(scenario, random, scenario.renderText(templates, random, value), []);
  };
}

/** Creates a builder for replies that change an earlier answer. */
function createRevisionBuilder(name: 'correction' | 'retraction' | 'restart'): CaseBuilder {
  return (scenario, random) => {
    const { acknowledgement, [name]: templates } = scenario.templates;
    const prefix = scenario.createAnsweredPrefix(random);
    if (!templates || !acknowledgement || !prefix) return undefined;
    const value = scenario.pickValue(random, prefix.values);
    if (name === 'correction' && value === undefined) return undefined;
    const state: State =
      name === 'restart'
        ? []
        : scenario.updateState(prefix.state, name === 'correction' ? [value!] : []);
    const text = scenario.renderText(templates, random, value, prefix.values[0]);
    return [
      ...prefix.turns,
      { speaker: 'system', text: random.pick(acknowledgement) },
      { speaker: 'user', text, state },
    ];
  };
}

const CASE_BUILDERS: Readonly<Record<string, CaseBuilder>> = {
  plain: (scenario, random) =>
    buildAnswer(scenario, random, scenario.templates.answer, scenario.pickValue(random)),
  'unseen-value': (scenario, random) =>
    buildAnswer(scenario, random, scenario.templates.answer, scenario.pickUnseenValue(random)),
  boundary: (scenario, random) =>
    buildAnswer(scenario, random, scenario.templates.boundary, scenario.pickValue(random)),
  stalling: createNonAnswerBuilder('stalling', false),
  'off-topic': createNonAnswerBuilder('offTopic', false),
  mention: createNonAnswerBuilder('mention', true),
  negation: createNonAnswerBuilder('negation', true),
  correction: createRevisionBuilder('correction'),
  retraction: createRevisionBuilder('retraction'),
  restart: createRevisionBuilder('restart'),
  dontcare(scenario, random) {
    const isListed = scenario.slot.values.some(([value]) => value === DONTCARE);
    if (!isListed || scenario.slot.sensitive) return undefined;
    return buildAnswer(scenario, random, scenario.templates.dontcare, DONTCARE);
  },
  typo(scenario, random) {
    const { slot, templates } = scenario;
    const value = scenario.pickValue(random);
    const typo = value && misspellValue(value, slot, random);
    if (!typo) return buildAnswer(scenario, random, templates.misspeltAnswer, value);
    const text = scenario.renderText(templates.answer, random, typo);
    // The labels of a verbatim slot keep the user's spelling, so both spellings are correct for
    // such a slot.
    return buildReply(scenario, random, text, slot.verbatim ? [value, typo] : [value]);
  },
  'letter-case'(scenario, random) {
    const value = scenario.pickValue(random);
    if (value === undefined) return undefined;
    const text = scenario.renderText(scenario.templates.answer, random, value);
    const upperCaseText = text.toUpperCase();
    // Upper-casing changes the spelling of some letters, such as ß.
    if (upperCaseText === text || normalizeValue(upperCaseText) !== normalizeValue(text))
      return undefined;
    return buildReply(scenario, random, upperCaseText, [value]);
  },
};

export interface GenerateOptions {
  readonly seed: number;
  /** The maximum number of cases of each kind. A small ontology allows fewer distinct cases. */
  readonly casesPerKind: number;
  /** The result of `findContexts`. A slot without contexts gets fully synthetic dialogs. */
  readonly contexts?: ReadonlyMap<string, readonly SlotContext[]> | undefined;
}

/**
 * Generates distinct cases with ids such as `negation-3`. Within each kind, slots are selected
 * round-robin.
 */
export function generateCases(
  ontology: Ontology,
  { seed, casesPerKind, contexts }: GenerateOptions,
): Dialog[] {
  const usesEnglish = isEnglish(ontology);
  const templates = usesEnglish ? ENGLISH_TEMPLATES : NEUTRAL_TEMPLATES;
  const phrases = createSlotPhrases(ontology, usesEnglish);
  const headWords = new Set(phrases.map(getHeadWord));
  const scenarios = ontology.slots
    .map(
      (slot, index) =>
        new SlotScenario(
          slot,
          phrases[index]!,
          templates,
          contexts?.get(toSlotKey(slot)) ?? [],
          headWords,
        ),
    )
    // In another language, the words for yes and no are unknown.
    .filter(({ slot }) => usesEnglish || !isBooleanSlot(slot));
  return Object.entries(CASE_BUILDERS).flatMap(([kind, buildCase]) => {
    const random = createRandom('behavior', seed, kind);
    const slotOrder = random.toShuffled(scenarios);
    const cases = new Map<string, Utterance[]>();
    const maxAttempts = ATTEMPTS_PER_CASE * casesPerKind * slotOrder.length;
    for (let attempt = 0; attempt < maxAttempts && cases.size < casesPerKind; attempt++) {
      const turns = buildCase(slotOrder[attempt % slotOrder.length]!, random);
      if (turns) cases.set(JSON.stringify(turns), turns);
    }
    return [...cases.values()].map((turns, index): Dialog => ({
      id: `${kind}-${index + 1}`,
      split: 'test',
      turns,
    }));
  });
}
