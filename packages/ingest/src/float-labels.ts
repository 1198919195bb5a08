import type { Utterance } from '@slotflow/core';

import type { Notes } from './notes.js';

/** pandas writes an integer column that has blank cells as `2.0`. */
const INTEGER_AS_FLOAT = /^-?\d+\.0$/;

/** Replaces a value such as `2.0` with `2`, unless an utterance of the dialog contains `2.0`. */
export function restoreIntegerLabels(
  turns: readonly Utterance[],
  notes: Notes,
): readonly Utterance[] {
  const hasFloat = ({ state }: Utterance): boolean | undefined =>
    state?.some(({ values }) => values.some((value) => value.endsWith('.0')));
  if (!turns.some(hasFloat)) return turns;
  const numbersInText = new Set(turns.flatMap(({ text }) => text.match(/\d+(\.\d+)?/g) ?? []));
  const restoreValue = (value: string): string => {
    if (!INTEGER_AS_FLOAT.test(value) || numbersInText.has(value.replace('-', ''))) return value;
    notes.incrementCount('Values such as 2.0 read as integers, as the text has no decimal point');
    return value.slice(0, -2);
  };
  return turns.map((turn) => ({
    ...turn,
    state: turn.state?.map((entry) => ({ ...entry, values: entry.values.map(restoreValue) })),
  }));
}
