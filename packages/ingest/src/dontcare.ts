import { DONTCARE, normalizeValue, type SlotValue, type Utterance } from '@slotflow/core';

/** Rewrites state values that are one of `spellings` as `dontcare`. */
export function createDontcareMapper(
  spellings: readonly string[],
): (turns: readonly Utterance[]) => readonly Utterance[] {
  if (spellings.length === 0) return (turns) => turns;
  const known = new Set(spellings.map(normalizeValue));
  const isDontcareSpelling = (value: string): boolean => known.has(normalizeValue(value));
  const mapEntry = (entry: SlotValue): SlotValue => {
    if (!entry.values.some(isDontcareSpelling)) return entry;
    const values = entry.values.map((value) => (isDontcareSpelling(value) ? DONTCARE : value));
    return { ...entry, values: [...new Set(values)] };
  };
  return (turns) =>
    turns.map((turn) => (turn.state ? { ...turn, state: turn.state.map(mapEntry) } : turn));
}
