import { hasCommonValue, normalizeValue, type State } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import type { DialogWindow } from './dialog-window.js';
import { findOccurrences, type Occurrence, spanReaders } from './occurrences.js';
import { type PackedTensor, toVectorTensors } from './packed-batch.js';
import type { Packing } from './packing.js';

/** Columns of the choices for one (round, slot). The slot's options follow, then span starts. */
export const KEEP = 0;
export const NONE = 1;
export const FIRST_LISTED = 2;

/**
 * Returns each slot's options: its listed values, then the indices of the slots whose value it can
 * copy.
 */
export function optionsOf({ listed, sources }: Packing): (string | number)[][] {
  return listed.map((values, slot) => [...values, ...(sources?.[slot] ?? [])]);
}

/** Returns the choice column of a span that starts at a window's first token. */
export function getFirstSpanColumn(packing: Packing): number {
  return (
    FIRST_LISTED +
    optionsOf(packing).reduce((maxCount, slotOptions) => Math.max(maxCount, slotOptions.length), 1)
  );
}

export interface Targets {
  readonly tensors: PackedTensor[];
  readonly targets: number;
  readonly unreachable: number;
}

/**
 * Creates the function that lists, for each labelled (round, slot), every choice that yields its gold
 * value. A query is `round × slots + slot`. Per choice: `choiceQuery`, `choiceColumn` and
 * `choiceTarget`, which numbers the queries in the loss. Per choice that is a span: `spanChoice`,
 * `spanPosition` in the window, `spanLength`, and `spanRoom`, its maximum length.
 */
export function createTargetPacker(
  ontology: Ontology,
  packing: Packing,
): (windows: readonly DialogWindow[]) => Targets {
  const { slots } = ontology;
  const slotIndex = new Map(slots.map(({ domain }) => [domain, new Map<string, number>()]));
  slots.forEach(({ domain, slot }, index) => slotIndex.get(domain)!.set(slot, index));
  const listed = packing.listed.map(
    (values) =>
      new Map(values.map((value, index) => [normalizeValue(value), FIRST_LISTED + index])),
  );
  const readers = spanReaders(ontology, packing);
  const spanBase = getFirstSpanColumn(packing);
  const groupBySlot = (state: State): (readonly string[] | undefined)[] => {
    const values = new Array<readonly string[] | undefined>(slots.length).fill(undefined);
    for (const entry of state) {
      const index = slotIndex.get(entry.domain)?.get(entry.slot);
      if (index !== undefined) values[index] = entry.values;
    }
    return values;
  };

  return (windows) => {
    const [choiceQuery, choiceColumn, choiceTarget] = [[], [], []] as [
      number[],
      number[],
      number[],
    ];
    const spans: Occurrence[] = [];
    const spanChoice: number[] = [];
    let [row, targets, unreachable] = [0, 0, 0];
    for (const window of windows) {
      const listOccurrences = findOccurrences(window, packing.spanTokens);
      for (const round of window.rounds) {
        const firstQuery = slots.length * row++;
        const { state } = window.utterances[round.utterance]!.turn;
        if (!state) continue;
        // After an unlabelled round the previous state is unknown, so `KEEP` is not a target.
        const previousState = round.previous ? round.previous.state : [];
        const previousBySlot = previousState && groupBySlot(previousState);
        groupBySlot(state).forEach((gold, slot) => {
          const first = choiceColumn.length;
          if (!gold) choiceColumn.push(NONE);
          const previousValues = previousBySlot?.[slot];
          const isUnchanged =
            !!previousBySlot &&
            (gold && previousValues
              ? hasCommonValue(gold, previousValues)
              : gold === previousValues);
          if (isUnchanged) choiceColumn.push(KEEP);
          else if (gold && previousBySlot) {
            packing.sources?.[slot]!.forEach((source, index) => {
              if (hasCommonValue(gold, previousBySlot[source] ?? []))
                choiceColumn.push(FIRST_LISTED + packing.listed[slot]!.length + index);
            });
          }
          gold?.map(normalizeValue).forEach((value, index, values) => {
            if (values.indexOf(value) < index) return;
            if (listed[slot]!.has(value)) choiceColumn.push(listed[slot]!.get(value)!);
            for (const occurrence of listOccurrences(
              readers[slot]!,
              value,
              round.utterance,
              !isUnchanged,
            )) {
              spans.push(occurrence);
              spanChoice.push(choiceColumn.length);
              choiceColumn.push(spanBase + occurrence.position);
            }
          });
          while (choiceQuery.length < choiceColumn.length) {
            choiceQuery.push(firstQuery + slot);
            choiceTarget.push(targets);
          }
          if (choiceColumn.length > first) targets++;
          else unreachable++;
        });
      }
    }
    const tensors = toVectorTensors({
      choiceQuery,
      choiceColumn,
      choiceTarget,
      spanChoice,
      spanPosition: spans.map(({ position }) => position),
      spanLength: spans.map(({ length }) => length),
      spanRoom: spans.map(({ maxLength: room }) => room),
    });
    tensors.push({ name: 'targetCount', shape: [], ints: Int32Array.of(targets) });
    return { tensors, targets, unreachable };
  };
}
