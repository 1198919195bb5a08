/** Builds the parts of a case for one slot: its values, and the dialog before the tested reply. */
import { normalizeValue, type Random, type State, type Utterance } from '@slotflow/core';
import { getWordKeys, type OntologySlot } from '@slotflow/label';

import type { Prefix, SlotContext } from './contexts.js';
import { getHeadWord } from './slot-phrase.js';
import { generateUnseenValue, isBooleanSlot, listValues, verbalizeValue } from './slot-values.js';
import { fillTemplate, type Templates } from './templates.js';

export class SlotScenario {
  /** The slot's ontology values, or the values from its contexts if the ontology has none. */
  private readonly values: readonly string[];
  /** The contexts whose real system utterance asks for this slot. */
  private readonly questionContexts: readonly SlotContext[];

  constructor(
    readonly slot: OntologySlot,
    readonly phrase: string,
    readonly templates: Templates,
    private readonly contexts: readonly SlotContext[],
    /** The head words of all the ontology's slots. */
    private readonly headWords: ReadonlySet<string>,
  ) {
    const listedValues = listValues(slot);
    this.values =
      listedValues.length > 0 ? listedValues : contexts.map(({ entry }) => entry.values[0]!);
    this.questionContexts = contexts.filter((context) => this.asksForSlot(context));
  }

  private asksForSlot({ entry, exchange }: SlotContext): boolean {
    if (!exchange) return false;
    const [question, reply] = [exchange.question, exchange.reply].map(listWords) as [
      string[],
      string[],
    ];
    const value = listWords(entry.values[0]!);
    // If the question offers values, a reply without a value could be interpreted as accepting one.
    const offersValue = [...entry.values, ...this.values].some((offered) =>
      containsWords(question, listWords(offered)),
    );
    if (offersValue || !containsWords(reply, value)) return false;
    const headWord = getHeadWord(this.phrase);
    // A reply to a question about two slots is ambiguous.
    if (question.some((word) => word !== headWord && this.headWords.has(word))) return false;
    // A value on its own implies that the question asked for its slot.
    const isBareValue = reply.filter((word) => word !== 'please').length === value.length;
    return isBareValue || containsWords(question, listWords(headWord));
  }

  /**
   * Samples a value that is not in `excluded`. Generates one if the slot has no other known value.
   */
  pickValue(random: Random, excluded: readonly string[] = []): string | undefined {
    const excludedKeys = excluded.map(normalizeValue);
    const isAllowed = (value: string): boolean => !excludedKeys.includes(normalizeValue(value));
    const candidates = this.values.filter(isAllowed);
    const value = candidates.length > 0 ? random.pick(candidates) : this.pickUnseenValue(random);
    return value !== undefined && isAllowed(value) ? value : undefined;
  }

  pickUnseenValue(random: Random): string | undefined {
    return generateUnseenValue(this.slot, this.phrase, this.values, random);
  }

  renderText(templates: readonly string[], random: Random, value?: string, old?: string): string {
    return fillTemplate(random.pick(templates), {
      slot: this.phrase,
      value: value && verbalizeValue(value, this.slot),
      old: old && verbalizeValue(old, this.slot),
    });
  }

  /** Returns `state` with this slot set to any of `values`, or unset if `values` is empty. */
  updateState(state: State, values: readonly string[]): State {
    const { domain, slot } = this.slot;
    const otherEntries = state.filter((entry) => entry.domain !== domain || entry.slot !== slot);
    return values.length > 0 ? [...otherEntries, { domain, slot, values }] : otherEntries;
  }

  /** Creates a prefix in which the slot is unset, and whose last utterance asks for it. */
  createQuestionPrefix(random: Random): Prefix {
    const hasRealQuestion = this.questionContexts.length > 0;
    const contexts = hasRealQuestion ? this.questionContexts : this.contexts;
    const context = contexts.length > 0 ? random.pick(contexts) : undefined;
    const { question, booleanQuestion } = this.templates;
    const text = hasRealQuestion
      ? context!.exchange!.question
      : this.renderText(isBooleanSlot(this.slot) ? booleanQuestion : question, random);
    const { turns = [], state = [] } = context?.before ?? {};
    return { turns: [...turns, { speaker: 'system', text }], state };
  }

  /**
   * Creates a prefix whose last utterance sets the slot to `values`. A generated round is labelled.
   */
  createAnsweredPrefix(random: Random): (Prefix & { values: readonly string[] }) | undefined {
    if (this.contexts.length > 0) {
      const { after, entry } = random.pick(this.contexts);
      return { ...after, values: entry.values };
    }
    const value = this.pickValue(random);
    if (value === undefined) return undefined;
    const state = this.updateState([], [value]);
    const text = this.renderText(this.templates.answer, random, value);
    const answer: Utterance = { speaker: 'user', text, state };
    return { turns: [...this.createQuestionPrefix(random).turns, answer], state, values: [value] };
  }
}

function listWords(text: string): string[] {
  return getWordKeys(text).filter((word) => /[\p{L}\p{N}]/u.test(word));
}

function containsWords(words: readonly string[], sequence: readonly string[]): boolean {
  return ` ${words.join(' ')} `.includes(` ${sequence.join(' ')} `);
}
