import {
  getChangedSlots,
  normalizeValue,
  type RowInput,
  type Split,
  type State,
  toBatches,
  toSlotKey,
} from '@slotflow/core';
import { type LabelledDialog, labelledTable } from '@slotflow/label';

import { createWindows } from './dialog-window.js';
import { findOccurrences, spanReaders } from './occurrences.js';
import type { PackOptions } from './pack-dialogs.js';
import { createWordTokenizer } from './tokenizer.js';

/**
 * The upper bound on the gold values that a tracker can produce by copying or choosing from lists.
 */
export interface Coverage {
  /**
   * The number of values, counted in each round that sets or changes one, and the reachable counts
   * by method.
   */
  values: number;
  copied: number;
  listed: number;
  reachable: number;
  /**
   * Labelled rounds whose complete state is reachable, including values carried over from earlier
   * rounds.
   */
  reachableRounds: number;
}

export async function measureCoverage(
  dialogs: RowInput<LabelledDialog>,
  { ontology, packing }: PackOptions,
): Promise<Record<Split, Coverage>> {
  const tokenizer = createWordTokenizer(packing.vocabulary);
  const readers = spanReaders(ontology, packing);
  const slots = new Map(
    ontology.slots.map((slot, index) => [
      toSlotKey(slot),
      { read: readers[index]!, listed: new Set(packing.listed[index]!.map(normalizeValue)) },
    ]),
  );
  const createEmptyCoverage = (): Coverage => ({
    values: 0,
    copied: 0,
    listed: 0,
    reachable: 0,
    reachableRounds: 0,
  });
  const bySplit = {
    train: createEmptyCoverage(),
    dev: createEmptyCoverage(),
    test: createEmptyCoverage(),
  };
  for await (const dialog of labelledTable.rows(toBatches(labelledTable, dialogs))) {
    const counts = bySplit[dialog.split];
    let [previous, reachableState]: [State, State] = [[], []];
    for (const window of createWindows(dialog, tokenizer, packing)) {
      const listOccurrences = findOccurrences(window, packing.spanTokens);
      for (const round of window.rounds) {
        const { state } = window.utterances[round.utterance]!.turn;
        if (!state) continue;
        const [isNew, missingEntries] = [
          new Set(getChangedSlots(previous, state)),
          new Set(getChangedSlots(reachableState, state)),
        ];
        reachableState = state.filter((entry) => {
          if (!isNew.has(entry) && !missingEntries.has(entry)) return true;
          // A slot that is absent from train is never queried, so its values are unreachable.
          const slot = slots.get(toSlotKey(entry));
          const values = slot ? entry.values.map(normalizeValue) : [];
          const listed = values.some((value) => slot!.listed.has(value));
          const copied = values.some(
            (value) => listOccurrences(slot!.read, value, round.utterance, true).length > 0,
          );
          if (isNew.has(entry)) {
            counts.values++;
            counts.listed += Number(listed);
            counts.copied += Number(copied);
            counts.reachable += Number(listed || copied);
          }
          return listed || copied;
        });
        if (reachableState.length === state.length) counts.reachableRounds++;
        previous = state;
      }
    }
  }
  return bySplit;
}
