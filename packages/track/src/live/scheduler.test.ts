import { expect, it } from 'vitest';

import { Scheduler } from './scheduler.js';
import { Transcript } from './transcript.js';

it('evicts the least recently used KV caches, and any that exceeds the budget alone', async () => {
  // The mock network caches one byte for each character.
  const advanceConversations = (_, conversations) =>
    conversations.map(({ cache, dialog }) => {
      cache.cachedBytes = dialog.turns.map(({ text }) => text).join('').length;
      return { state: [] };
    });
  const tagger = { tag: async (texts) => texts.map(() => []) };
  const scheduler = new Scheduler({ live: { advance: advanceConversations }, tagger }, 10);
  const transcripts = Array.from({ length: 3 }, () => {
    const cache = { cachedBytes: 0, dropCache: () => (cache.cachedBytes = 0) };
    return new Transcript(cache, true);
  });
  for (const [index, characterCount, expectedBytes] of [
    [0, 3, [3, 0, 0]],
    [1, 4, [3, 4, 0]],
    [0, 1, [4, 4, 0]],
    [2, 4, [4, 0, 4]],
    [2, 3, [0, 0, 7]],
    [1, 9, [0, 0, 7]],
    [2, 9, [0, 0, 0]],
  ]) {
    transcripts[index].push({ speaker: 'user', text: 'x'.repeat(characterCount) });
    await scheduler.requestAnswer(transcripts[index]);
    expect(transcripts.map(({ cache }) => cache.cachedBytes)).toEqual(expectedBytes);
  }
});
