/** Detects and converts files that record a slot value only in the round where it changes. */
import { formatLimit, LIMITS, type SlotValue, toSlotKey, type Utterance } from '@slotflow/core';

import { RecordError } from './record-error.js';
import { compareSlots, sortState } from './slot-order.js';

/** Counts of how slot values persist from one labelled round to the next. */
export interface Carryover {
  readonly valueCount: number;
  readonly removedCount: number;
  /** The number of values that are missing from a non-empty next state. */
  readonly replacedCount: number;
}

export const NO_CARRYOVER: Carryover = { valueCount: 0, removedCount: 0, replacedCount: 0 };

/** Adds the counts of `turns` to `total`, by a merge pass over consecutive sorted states. */
export function addCarryover(total: Carryover, turns: readonly Utterance[]): Carryover {
  let { valueCount, removedCount, replacedCount } = total;
  let previous: readonly SlotValue[] = [];
  for (const { state: unsortedState } of turns) {
    if (!unsortedState) continue;
    const state = sortState(unsortedState);
    let index = 0;
    for (const entry of previous) {
      valueCount++;
      while (index < state.length && compareSlots(state[index]!, entry) < 0) index++;
      if (index < state.length && compareSlots(state[index]!, entry) === 0) continue;
      removedCount++;
      if (state.length > 0) replacedCount++;
    }
    previous = state;
  }
  return { valueCount, removedCount, replacedCount };
}

/**
 * Whether over half of the values are removed in the next round. Up to two removals that leave an
 * empty state count as a user restart.
 */
export function isChangesOnly({ valueCount, removedCount, replacedCount }: Carryover): boolean {
  return removedCount * 2 > valueCount && (replacedCount > 0 || removedCount > 2);
}

/**
 * Accumulates changes into full states. An unlabelled round stays unlabelled and does not reset the
 * state.
 */
export function accumulateStates(turns: readonly Utterance[]): Utterance[] {
  const state = new Map<string, SlotValue>();
  return turns.map((turn) => {
    if (!turn.state) return turn;
    for (const entry of turn.state) state.set(toSlotKey(entry), entry);
    if (state.size > LIMITS.stateSlots) {
      throw new RecordError(
        `its changes add up to more than the limit of ${formatLimit('stateSlots')} slots`,
        'Remove the entries that are not slots.',
      );
    }
    return { ...turn, state: sortState([...state.values()]) };
  });
}
