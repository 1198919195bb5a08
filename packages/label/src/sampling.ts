import type { Speaker } from '@slotflow/core';

import type { Mention } from './tagger.js';

/**
 * Creates SVT-DST's sampling function. Call it on a dialog's utterances in order; for a user
 * utterance it returns the types that mark the round. With `sampling` false, a repeated mention
 * also marks a round.
 */
export function createMarker(
  sampling: boolean,
): (speaker: Speaker, mentions: readonly Mention[]) => string[] {
  const seen = new Set<string>();
  const marks = new Set<string>();
  return (speaker, mentions) => {
    for (const { type, value } of mentions) {
      const key = `${type}\u001f${value}`;
      if (!sampling || !seen.has(key)) marks.add(type);
      seen.add(key);
    }
    if (speaker === 'system') return [];
    const types = [...marks].sort();
    marks.clear();
    return types;
  };
}
