/** Scores a split's mentions against its gold labels. */
import { type RowInput, toBatches, toSlotKey } from '@slotflow/core';

import { type LabelledDialog, labelledTable } from './labelled-dialog.js';
import { isBooleanOrDontcare, type Ontology } from './ontology.js';
import { SpanScorer, type SpanScores } from './span-scores.js';
import { createWeakLabeller } from './weak-labels.js';
import { getWordKeys } from './words.js';

export interface ValueCoverage {
  /** The number of slot values, counted once per dialog, excluding yes, no and dontcare. */
  readonly values: number;
  /** The number of values mentioned at or before the round that first sets them. */
  readonly found: number;
}

export async function measureValueCoverage(
  dialogs: RowInput<LabelledDialog>,
): Promise<ValueCoverage> {
  const getValueKey = (value: string): string => getWordKeys(value).join(' ');
  let [values, found] = [0, 0];
  for await (const { turns } of labelledTable.rows(toBatches(labelledTable, dialogs))) {
    const [mentioned, counted] = [new Set<string>(), new Set<string>()];
    for (const { mentions, state = [] } of turns) {
      for (const { value } of mentions) mentioned.add(getValueKey(value));
      for (const entry of state) {
        const keys = entry.values.map((value) => `${toSlotKey(entry)}\u001f${value}`);
        const isNew = !keys.some((key) => counted.has(key));
        for (const key of keys) counted.add(key);
        if (!isNew || entry.values.some(isBooleanOrDontcare)) continue;
        values++;
        if (entry.values.some((value) => mentioned.has(getValueKey(value)))) found++;
      }
    }
  }
  return { values, found };
}

export interface MentionScores {
  /**
   * Span scores against every occurrence of the ontology's values and the dialog's state values.
   */
  readonly states: SpanScores;
  /**
   * Span scores against the corpus's annotated spans, in utterances that have a span list. Absent
   * if all lists are empty.
   */
  readonly spans?: SpanScores;
}

export async function scoreMentions(
  dialogs: RowInput<LabelledDialog>,
  ontology: Ontology,
): Promise<MentionScores> {
  const makeLabels = createWeakLabeller({ ontology, chance: 0, seed: 0 });
  const types = new Map(ontology.slots.map((slot) => [toSlotKey(slot), slot.type]));
  const [byStates, bySpans] = [new SpanScorer(), new SpanScorer()];
  for await (const dialog of labelledTable.rows(toBatches(labelledTable, dialogs))) {
    const weakLabels = dialog.turns.some(({ state }) => state)
      ? makeLabels(dialog).mentions
      : undefined;
    dialog.turns.forEach(({ mentions, spans }, index) => {
      if (weakLabels) byStates.add(weakLabels[index]!, mentions);
      // A slot that is absent from train has no type, so its spans are not scored.
      const typed = spans
        ?.filter((span) => types.has(toSlotKey(span)))
        .map((span) => ({ ...span, type: types.get(toSlotKey(span))! }));
      if (typed) bySpans.add(typed, mentions);
    });
  }
  const spans = bySpans.getScores();
  return { states: byStates.getScores(), ...(spans.expected > 0 && { spans }) };
}
