import {
  DONTCARE,
  formatLimit,
  formatSlotLabel,
  hasCommonValue,
  LIMITS,
  quoteText,
  type State,
  type Utterance,
} from '@slotflow/core';

import type { Notes } from './notes.js';
import { RecordError } from './record-error.js';
import { compareSlots, sortState } from './slot-order.js';

/** Validates `turns` by the rules common to all formats. Removes a system turn's empty state. */
export function checkTurns(turns: readonly Utterance[], notes: Notes): Utterance[] {
  let roundCount = 0;
  const checked = turns.map((turn, index) => {
    const { speaker, text, state, spans } = turn;
    const createError = (cause: string, remedy: string): RecordError =>
      new RecordError(`utterance ${index + 1} ${cause}`, remedy);
    if (text.length > LIMITS.utteranceLength) {
      throw createError(
        `is longer than the limit of ${formatLimit('utteranceLength')} characters`,
        'Shorten it.',
      );
    }
    if (/\p{Surrogate}/u.test(text))
      notes.incrementCount('Utterances with a lone surrogate, stored as U+FFFD');
    const invalidSpan = spans?.find(({ start, end }) => start > end || end > text.length);
    if (invalidSpan) {
      throw createError(
        `has ${text.length} characters and a span from ${invalidSpan.start} to ${invalidSpan.end}`,
        'Count offsets in UTF-16 units from 0, the end exclusive.',
      );
    }
    if (speaker === 'user') roundCount++;
    if (!state) return turn;
    if (speaker === 'user') return { ...turn, state: checkState(state, createError) };
    if (state.length === 0) return { ...turn, state: undefined };
    throw createError(
      'is a system turn and has a state',
      'Put the state on the user turn that it follows from.',
    );
  });
  if (roundCount > LIMITS.rounds) {
    throw new RecordError(
      `the dialog has more than the limit of ${formatLimit('rounds')} rounds`,
      'Check that each dialog has a unique id, or split this one.',
    );
  }
  if (roundCount === 0) notes.incrementCount('Dialogs with no user utterance');
  return checked;
}

/** Counts the spans whose text differs from the value that the same turn's state has for the slot. */
export function noteMismatchedSpans(
  turns: readonly Utterance[],
  dialogId: string,
  notes: Notes,
): void {
  for (const { text, state, spans } of turns) {
    if (!state || !spans) continue;
    for (const span of spans) {
      const values = state.find((entry) => compareSlots(entry, span) === 0)?.values;
      const spanText = text.slice(span.start, span.end);
      if (
        !values ||
        values.includes(spanText) ||
        values.includes(DONTCARE) ||
        hasCommonValue(values, [spanText])
      )
        continue;
      notes.incrementCount(
        "Spans whose text differs from their slot's value (offsets are UTF-16 units, the end exclusive)",
        1,
        `id ${quoteText(dialogId)}, ${formatSlotLabel(span)} is ${quoteText(values[0]!)} and its span ${quoteText(spanText)}`,
      );
    }
  }
}

function checkState(
  state: State,
  createError: (cause: string, remedy: string) => RecordError,
): State {
  if (state.length > LIMITS.stateSlots) {
    throw createError(
      `sets more than the limit of ${formatLimit('stateSlots')} slots`,
      'Remove the entries that are not slots.',
    );
  }
  const sorted = sortState(state);
  const duplicateEntry = sorted.find(
    (entry, i) => i > 0 && compareSlots(sorted[i - 1]!, entry) === 0,
  );
  if (duplicateEntry)
    throw createError(
      `sets ${formatSlotLabel(duplicateEntry)} twice`,
      'Keep one entry, with a list for alternatives.',
    );
  return sorted;
}
