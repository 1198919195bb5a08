import {
  getChangedSlots,
  type SlotName,
  type State,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';
import type { DecodedRound, SourceSpan, UnsureSlot } from '@slotflow/models';

export type BySlot<T> = Record<string, Record<string, T>>;

export interface SlotEvidence {
  /** The model's probability that the value is correct. */
  readonly confidence: number;
  /** The source span of a copied value. */
  readonly source?: SourceSpan & { readonly text: string };
}

/** A tracker's JSON-serializable output after a user utterance. */
export interface Answer {
  readonly state: BySlot<string>;
  /** Changes since the previous answer: each new value, and null for a removed value. */
  readonly changed: BySlot<string | null>;
  /** The model's probability that the entire state is correct. */
  readonly confidence: number | undefined;
  readonly evidence: BySlot<SlotEvidence>;
  /**
   * The top candidate values of each low-confidence slot that needs user confirmation. `null`
   * denotes no value.
   */
  readonly unsure: BySlot<UnsureSlot['candidates']>;
}

export function createAnswer(
  { state, confidence, evidence = [], unsure = [] }: DecodedRound,
  previous: State,
  turns: readonly Utterance[],
): Answer {
  const currentKeys = new Set(state.map(toSlotKey));
  const removedSlots = previous.filter((entry) => !currentKeys.has(toSlotKey(entry)));
  return {
    state: mapBySlot(state, ({ values }) => values[0]!),
    changed: mapBySlot([...getChangedSlots(previous, state), ...removedSlots], (entry) =>
      currentKeys.has(toSlotKey(entry)) ? entry.values[0]! : null,
    ),
    confidence,
    evidence: mapBySlot(evidence, ({ confidence, source }) => ({
      confidence,
      ...(source && {
        source: { ...source, text: turns[source.utterance]!.text.slice(source.start, source.end) },
      }),
    })),
    unsure: mapBySlot(unsure, ({ candidates }) => candidates),
  };
}

/** Uses `Object.fromEntries`, so that `__proto__` is a valid domain or slot name. */
function mapBySlot<E extends SlotName, T>(
  entries: readonly E[],
  getValue: (entry: E) => T,
): BySlot<T> {
  const domains = new Map<string, [string, T][]>(entries.map(({ domain }) => [domain, []]));
  for (const entry of entries) domains.get(entry.domain)!.push([entry.slot, getValue(entry)]);
  return Object.fromEntries([...domains].map(([name, slots]) => [name, Object.fromEntries(slots)]));
}
