/** Finds the prefixes of real dialogs to which a generated exchange can be appended. */
import {
  type Dialog,
  getChangedSlots,
  type Prediction,
  type SlotValue,
  type State,
  stripGold,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';
import { isBooleanOrDontcare } from '@slotflow/label';

import { judgeDialogsByIndex } from './score-cases.js';

/** Utterances with no labels, and the state after them, which the model predicts correctly. */
export interface Prefix {
  readonly turns: readonly Utterance[];
  readonly state: State;
}

/** A real round that sets a slot for the first time. */
export interface SlotContext {
  readonly entry: SlotValue;
  /** The prefix that ends with the previous user utterance. */
  readonly before: Prefix;
  /** The prefix that ends with this round's user utterance. */
  readonly after: Prefix;
  /** The round's texts, if it has one system utterance and changes no other slot. */
  readonly exchange: { readonly question: string; readonly reply: string } | undefined;
}

/**
 * Returns the contexts, keyed by `toSlotKey`. `predictions` has one entry for each of `dialogs`, in
 * order.
 */
export function findContexts(
  dialogs: readonly Dialog[],
  predictions: readonly Prediction[],
): Map<string, SlotContext[]> {
  const contexts: SlotContext[] = [];
  for (const { dialog, rounds } of judgeDialogsByIndex(dialogs, predictions)) {
    const { turns } = stripGold(dialog);
    const userIndices = turns.flatMap(({ speaker }, index) => (speaker === 'user' ? index : []));
    let before: Prefix = { turns: [], state: [] };
    for (const [roundIndex, { number, correct }] of rounds.entries()) {
      if (!correct || number !== roundIndex + 1) break;
      const turnIndex = userIndices[roundIndex]!;
      const after = {
        turns: turns.slice(0, turnIndex + 1),
        state: dialog.turns[turnIndex]!.state!,
      };
      const changes = getChangedSlots(before.state, after.state);
      const isSimpleExchange =
        changes.length === 1 &&
        turnIndex === before.turns.length + 1 &&
        after.state.length === before.state.length + 1;
      const exchange = isSimpleExchange
        ? { question: turns[turnIndex - 1]!.text, reply: turns[turnIndex]!.text }
        : undefined;
      const previousKeys = new Set(before.state.map(toSlotKey));
      for (const entry of changes) {
        if (!previousKeys.has(toSlotKey(entry)) && !entry.values.some(isBooleanOrDontcare))
          contexts.push({ entry, before, after, exchange });
      }
      before = after;
    }
  }
  return Map.groupBy(contexts, ({ entry }) => toSlotKey(entry));
}
