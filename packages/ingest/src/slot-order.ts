import type { SlotName, State } from '@slotflow/core';

export function compareSlots(a: SlotName, b: SlotName): number {
  if (a.domain !== b.domain) return a.domain < b.domain ? -1 : 1;
  return a.slot === b.slot ? 0 : a.slot < b.slot ? -1 : 1;
}

/**
 * Sorts by domain, then slot, so that the output does not depend on the input's key or column
 * order.
 */
export function sortState(state: State): State {
  const isSorted = state.every((entry, i) => i === 0 || compareSlots(state[i - 1]!, entry) <= 0);
  return isSorted ? state : state.toSorted(compareSlots);
}
