/** The closed list of values that SVT-DST chooses from, for each slot. */
import {
  type Batch,
  DONTCARE,
  normalizeValue,
  type SlotName,
  type Source,
  type State,
  toSlotKey,
} from '@slotflow/core';
import { type LabelledDialog, labelledTable, type Ontology } from '@slotflow/label';

/** The candidate index of an unset slot: the first candidate of every slot. */
export const UNSET = 0;
/** The sentinel index of a value that is not among its slot's candidates. */
export const UNLISTED = -1;

/**
 * Returns train's values, most frequent first, then any other values in `heldOut` for a train slot.
 */
export async function listCandidates(
  { slots }: Ontology,
  heldOut: readonly Source<Batch<LabelledDialog>>[],
): Promise<string[][]> {
  const bySlot = new Map(
    slots.map((slot) => [
      toSlotKey(slot),
      new Map(['', ...slot.values.map(([value]) => value)].map((v) => [normalizeValue(v), v])),
    ]),
  );
  const sensitiveSlots = new Set(slots.filter(({ sensitive }) => sensitive).map(toSlotKey));
  for (const split of heldOut) {
    for await (const { turns } of labelledTable.rows(split)) {
      for (const entry of turns.flatMap(({ state = [] }) => state)) {
        if (sensitiveSlots.has(toSlotKey(entry))) continue;
        const listed = bySlot.get(toSlotKey(entry));
        for (const value of entry.values)
          if (listed?.has(normalizeValue(value)) === false)
            listed.set(normalizeValue(value), value);
      }
    }
  }
  return [...bySlot.values()].map((listed) => [...listed.values()]);
}

/** Creates a function that maps a state to one candidate index per slot. */
export function createStateIndexer(
  { slots }: Ontology,
  candidates: readonly (readonly string[])[],
): (state: State) => number[] {
  const slotIndex = new Map(slots.map((slot, index) => [toSlotKey(slot), index]));
  const indices = candidates.map(
    (slotValues) => new Map(slotValues.map((v, i) => [normalizeValue(v), i])),
  );
  return (state) => {
    const candidateIndices = slots.map(() => UNSET);
    for (const entry of state) {
      const slot = slotIndex.get(toSlotKey(entry));
      if (slot === undefined) continue;
      const [listed = UNLISTED] = entry.values.flatMap(
        (value) => indices[slot]!.get(normalizeValue(value)) ?? [],
      );
      candidateIndices[slot] = listed;
    }
    return candidateIndices;
  };
}

const COMPOUND_SLOT_NAMES = new Map([
  ['pricerange', 'price range'],
  ['arriveby', 'arrive by'],
  ['leaveat', 'leave at'],
]);

/** Formats a slot name as input text for the frozen encoder. */
export function formatSlotText({ domain, slot }: SlotName): string {
  return `${domain} ${COMPOUND_SLOT_NAMES.get(slot) ?? slot}`.replaceAll('_', ' ');
}

/** An unset value is the empty string, not "none", which may be a real value in a corpus. */
export function formatValueText(value: string): string {
  return value === DONTCARE ? 'do not care' : value;
}
