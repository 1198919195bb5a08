/**
 * Grounds sensitive values for trackers that generate or classify values, which could otherwise
 * return another customer's value.
 */
import { type SlotName, toSlotKey } from '@slotflow/core';
import {
  getWordKeys,
  isBooleanOrDontcare,
  type LabelledDialog,
  type Ontology,
} from '@slotflow/label';

import type { Decoded } from '../tracker.js';

/**
 * Removes each value of a sensitive slot that does not occur in `dialog` up to its round. The
 * confidence of such a round is 0, because the network predicted a value for the slot.
 */
export function dropUngroundedValues(
  decoded: Decoded,
  { turns }: LabelledDialog,
  { slots }: Ontology,
): Decoded {
  const sensitiveSlots = new Set(slots.filter(({ sensitive }) => sensitive).map(toSlotKey));
  if (sensitiveSlots.size === 0) return decoded;
  const toPhrase = (text: string): string => ` ${getWordKeys(text).join(' ')} `;
  const phrases = turns.map(({ text }) => toPhrase(text));
  const roundUtterances = turns.flatMap(({ speaker }, index) => (speaker === 'user' ? index : []));
  const firstUtterances = new Map<string, number>();
  const findFirstUtterance = (value: string): number => {
    const phrase = toPhrase(value);
    const index = phrases.findIndex((text) => text.includes(phrase));
    return index < 0 ? Infinity : index;
  };
  const rounds = decoded.rounds.map((round, index) => {
    const isGrounded = (value: string): boolean =>
      isBooleanOrDontcare(value) ||
      firstUtterances.getOrInsertComputed(value, findFirstUtterance) <= roundUtterances[index]!;
    const ungrounded = new Set(
      round.state
        .filter((entry) => sensitiveSlots.has(toSlotKey(entry)) && !entry.values.every(isGrounded))
        .map(toSlotKey),
    );
    if (ungrounded.size === 0) return round;
    const isRetained = (slot: SlotName): boolean => !ungrounded.has(toSlotKey(slot));
    return {
      ...round,
      state: round.state.filter(isRetained),
      evidence: round.evidence?.filter(isRetained),
      confidence: 0,
    };
  });
  return { ...decoded, rounds };
}
