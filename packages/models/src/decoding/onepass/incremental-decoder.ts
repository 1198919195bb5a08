/** Incremental decoding: encodes only new utterances, using each conversation's KV cache. */
import { type DialogWindow, type Feeds, feedsOf, toVectorTensors } from '@slotflow/pack';
import type { HostTensor, HostTensors, InferenceSession } from '@slotflow/tensor';

import type { ChoiceOutputs, IncrementalGraph } from '../../onepass/graphs.js';
import type { ConversationCache, DecodedRound, IncrementalDecoder } from '../../tracker.js';
import type { Beliefs } from './beliefs.js';
import { type Level, LEVELS } from './token-levels.js';
import type { WindowDecoder } from './window-decoder.js';

/**
 * A batch's keys and values are copied into its feeds, so these limits bound the memory used in
 * addition to the caches.
 */
const LIVE_BATCH_LIMITS = { tokens: 2048, parallelBatchCount: 1 };
const GROWTH_FACTOR = 1.5;

/** The cached rows of every stream for the first `utteranceCount` utterances of one window. */
class WindowCache {
  utteranceCount = 0;
  readonly counts: Record<Level, number> = { words: 0, pieces: 0 };
  readonly buffers = new Map<string, Float32Array>();

  constructor(readonly first: number) {}

  /** Returns the first `length` elements of stream `name`, growing its buffer if necessary. */
  reserveBuffer(name: string, length: number): Float32Array {
    let buffer = this.buffers.get(name);
    if (!buffer || buffer.length < length) {
      const resizedBuffer = new Float32Array(Math.ceil(length * GROWTH_FACTOR));
      resizedBuffer.set(buffer ?? []);
      this.buffers.set(name, (buffer = resizedBuffer));
    }
    return buffer.subarray(0, length);
  }
}

class OnepassConversationCache implements ConversationCache {
  /** The index of the first utterance of the latest window. */
  first = 0;
  decodedUtteranceCount = 0;
  cache: WindowCache | undefined;

  constructor(readonly beliefs: Beliefs) {}

  get cachedBytes(): number {
    return [...(this.cache?.buffers.values() ?? [])].reduce((sum, b) => sum + b.byteLength, 0);
  }

  dropCache(): void {
    this.cache = undefined;
  }
}

function concatArrays(parts: readonly Float32Array[]): Float32Array {
  if (parts.length === 1) return parts[0]!;
  const concatenated = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((offset, part) => (concatenated.set(part, offset), offset + part.length), 0);
  return concatenated;
}

export function createIncrementalDecoder(
  windowDecoder: WindowDecoder,
  { program, streams }: IncrementalGraph,
): IncrementalDecoder<OnepassConversationCache> {
  async function runWithCaches(
    session: InferenceSession,
    feeds: Feeds,
    caches: WindowCache[],
  ): Promise<ChoiceOutputs<HostTensor>> {
    const lengths = new Map<Level, number[]>();
    for (const level of new Set(streams.map((stream) => stream.level))) {
      const counts = caches.map(() => 0);
      const uncachedTokens: number[] = [];
      feeds[LEVELS[level].window]!.data.forEach((window, token) => {
        if (counts[window]!++ >= caches[window]!.counts[level]) uncachedTokens.push(token);
      });
      lengths.set(level, counts);
      Object.assign(feeds, feedsOf(toVectorTensors({ [`fresh ${level}`]: uncachedTokens })));
    }
    const cacheViews = streams.map(
      ({
        name,
        level,
        rows: {
          shape: [, width = 0],
        },
      }) => {
        const parts = caches.map((cache, i) =>
          cache.reserveBuffer(name, lengths.get(level)![i]! * width),
        );
        const data = concatArrays(parts);
        feeds[name] = { shape: [data.length / width, width], data };
        return parts;
      },
    );
    const outputs = await session.runAsync(program, feeds);
    streams.forEach(({ name, level }, stream) => {
      const { shape, data } = (outputs as HostTensors)[name]!;
      let offset = 0;
      cacheViews[stream]!.forEach((part, i) => {
        const cachedLength = caches[i]!.counts[level] * shape[1]!;
        part.set(data.subarray(offset, (offset += part.length - cachedLength)), cachedLength);
      });
    });
    for (const [level, counts] of lengths)
      caches.forEach((cache, i) => (cache.counts[level] = counts[i]!));
    return outputs;
  }

  return {
    programs: [program],
    createCache: () => new OnepassConversationCache(windowDecoder.createBeliefs()),
    async advance(session, conversations): Promise<DecodedRound[]> {
      const caches = new Map<DialogWindow, WindowCache>();
      const turnCounts = conversations.map(({ dialog }) => dialog.turns.length);
      const pending = conversations.map(({ cache: conversationCache, dialog }) =>
        windowDecoder.createWindows(dialog, conversationCache.first).flatMap((fullWindow) => {
          const { first } = fullWindow;
          const rounds = fullWindow.rounds.filter(
            (round) => first + round.utterance >= conversationCache.decodedUtteranceCount,
          );
          if (rounds.length === 0) return [];
          const cache =
            conversationCache.cache?.first === first
              ? conversationCache.cache
              : new WindowCache(first);
          const window = { ...fullWindow, rounds, encoded: cache.utteranceCount };
          caches.set(window, cache);
          // The cache is detached during the run, so that an eviction or a failure cannot leave it partial.
          conversationCache.dropCache();
          return [window];
        }),
      );
      const updates = await windowDecoder.decodeWindows(
        pending.flat(),
        LIVE_BATCH_LIMITS,
        (feeds, batches) =>
          Array.fromAsync(batches, (batch, index) =>
            runWithCaches(
              session,
              feeds[index]!,
              batch.map((window) => caches.get(window)!),
            ),
          ),
      );
      return conversations.map(({ cache: conversationCache }, index) => {
        const lastWindow = pending[index]!.at(-1);
        if (lastWindow) {
          conversationCache.cache = Object.assign(caches.get(lastWindow)!, {
            utteranceCount: lastWindow.utterances.length,
          });
          conversationCache.first = lastWindow.first;
        }
        conversationCache.decodedUtteranceCount = turnCounts[index]!;
        for (const round of pending[index]!.flatMap((window) => updates.get(window)!))
          conversationCache.beliefs.update(round);
        return conversationCache.beliefs.decodeRound();
      });
    },
  };
}
