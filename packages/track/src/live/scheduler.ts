/** Decodes pending rounds in batches across conversations, and bounds their KV caches. */
import { setImmediate } from 'node:timers/promises';

import type { Tagger } from '@slotflow/label';
import type { ConversationCache, IncrementalDecoder } from '@slotflow/models';
import type { InferenceSession } from '@slotflow/tensor';
import { LRUCache } from 'lru-cache';

import { type Answer, createAnswer } from './answer.js';
import type { Transcript } from './transcript.js';

/** The batch size limit bounds an answer's latency and how far the caches exceed their budget. */
const MAX_BATCH_SIZE = 32;

interface Request {
  /** The number of utterances up to and including this round's user utterance. */
  readonly utteranceCount: number;
  resolve?(answer: Answer): void;
  reject(error: unknown): void;
}

export class Scheduler {
  /** Each conversation's rounds run sequentially, and conversations are scheduled round-robin. */
  private readonly pendingRequests = new Map<Transcript, Request[]>();
  /** The size in bytes of each KV cache. */
  private readonly cacheSizes: LRUCache<ConversationCache, number>;
  private running: Promise<void> | undefined;

  constructor(
    private readonly model: { session: InferenceSession; live: IncrementalDecoder; tagger: Tagger },
    budgetBytes: number,
  ) {
    this.cacheSizes = new LRUCache({
      maxSize: Math.min(Math.max(1, Math.floor(budgetBytes)), Number.MAX_SAFE_INTEGER),
      sizeCalculation: (bytes) => bytes,
      noDisposeOnSet: true,
      dispose: (_, cache) => cache.dropCache(),
    });
  }

  /**
   * Queues the transcript's last utterance, which must be a user utterance, and resolves to its
   * answer.
   */
  requestAnswer(transcript: Transcript): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const requests = this.pendingRequests.getOrInsert(transcript, []);
      if (transcript.pendingRoundLength)
        requests.push({ utteranceCount: transcript.pendingRoundLength, reject });
      transcript.pendingRoundLength = 0;
      requests.push({ utteranceCount: transcript.utterances.length, resolve, reject });
      this.running ??= this.drainQueue();
    });
  }

  /** Resolves when no round is pending. */
  async waitUntilIdle(): Promise<void> {
    await this.running;
  }

  evictCache(cache: ConversationCache): void {
    this.cacheSizes.delete(cache);
    cache.dropCache();
  }

  private async drainQueue(): Promise<void> {
    while (this.pendingRequests.size > 0) {
      // Yields to the event loop, so that new requests join the batch and earlier answers are sent.
      await setImmediate();
      const batch = this.dequeueBatch();
      await this.answerBatch(batch).catch((error: unknown) => {
        for (const request of batch.values()) request.reject(error);
      });
    }
    this.running = undefined;
  }

  private dequeueBatch(): Map<Transcript, Request> {
    const batch = new Map<Transcript, Request>();
    for (const [transcript, requests] of this.pendingRequests) {
      if (batch.size === MAX_BATCH_SIZE || batch.has(transcript)) break;
      batch.set(transcript, requests.shift()!);
      this.pendingRequests.delete(transcript);
      if (requests.length > 0) this.pendingRequests.set(transcript, requests);
    }
    return batch;
  }

  private async answerBatch(batch: ReadonlyMap<Transcript, Request>): Promise<void> {
    const { session, live, tagger } = this.model;
    const untagged = [...batch].flatMap(([transcript, { utteranceCount }]) =>
      transcript.utterances
        .slice(transcript.labelled.length, utteranceCount)
        .map(({ text }) => ({ transcript, text })),
    );
    const tags = await tagger.tag(untagged.map(({ text }) => text));
    untagged.forEach(({ transcript }, index) => transcript.labelNextUtterance(tags[index]!));
    const rounds = await live.advance(
      session,
      [...batch.keys()].map(({ cache, labelled: turns }) => ({
        cache,
        dialog: { id: '', split: 'test', turns },
      })),
    );
    [...batch].forEach(([transcript, request], index) => {
      request.resolve?.(createAnswer(rounds[index]!, transcript.state, transcript.utterances));
      transcript.state = rounds[index]!.state;
    });
    this.updateCacheSizes([...batch.keys()].map(({ cache }) => cache));
  }

  private updateCacheSizes(caches: readonly ConversationCache[]): void {
    // All caches of the batch are marked as recently used first, so that growth evicts caches from
    // outside the batch.
    for (const cache of caches) this.cacheSizes.get(cache);
    for (const cache of caches) {
      if (cache.cachedBytes > 0) this.cacheSizes.set(cache, cache.cachedBytes);
      // LRUCache does not store an entry that exceeds `maxSize`.
      if (!this.cacheSizes.has(cache)) cache.dropCache();
    }
  }
}
