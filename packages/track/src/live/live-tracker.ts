import type { IncrementalDecoder, Network, TrainedModel } from '@slotflow/models';

import { loadModel, type LoadOptions } from '../model.js';
import { type Conversation, createConversation, type OpenOptions } from './conversation.js';
import { type ConversationLimits, createConversationRegistry } from './conversation-limits.js';
import { Scheduler } from './scheduler.js';
import { Transcript } from './transcript.js';

export interface LiveOptions
  extends Omit<LoadOptions, 'allowOracle' | 'programs'>, ConversationLimits {
  /**
   * The memory budget for all KV caches. Above it, the least recently used are evicted and
   * recomputed on demand. Default 192.
   */
  readonly cacheMegabytes?: number | undefined;
}

export interface LiveTracker extends AsyncDisposable {
  /** Opens a new conversation, or restores a conversation saved by any process with any model. */
  open(saved?: unknown, options?: OpenOptions): Conversation;
  /** Completes pending rounds, and frees the model. */
  close(): Promise<void>;
}

/** The fallback for a tracker without a KV cache: decodes the entire dialog in every round. */
function createNonIncrementalDecoder(network: Network): IncrementalDecoder {
  const emptyCache = { cachedBytes: 0, dropCache(): void {} };
  return {
    programs: network.programs,
    createCache: () => emptyCache,
    async advance(session, conversations) {
      const dialogs = conversations.map(({ dialog }) => dialog);
      const predictions = await network.decode(session, dialogs);
      return predictions.map(({ rounds }) => rounds.at(-1)!);
    },
  };
}

/** Loads a model for live conversations, from a `model` directory or the result of `train`. */
export async function loadTracker(
  source: string | TrainedModel,
  { cacheMegabytes = 192, idleTimeoutSeconds, maxConversations, ...options }: LiveOptions = {},
): Promise<LiveTracker> {
  const registry = createConversationRegistry({ idleTimeoutSeconds, maxConversations });
  let decoder!: IncrementalDecoder;
  const model = await loadModel(source, {
    ...options,
    allowOracle: false,
    programs: (network) =>
      (decoder = network.createIncrementalDecoder?.() ?? createNonIncrementalDecoder(network))
        .programs,
  });
  const scheduler = new Scheduler({ ...model, live: decoder }, cacheMegabytes * 2 ** 20);
  let closed: Promise<void> | undefined;
  function closeTracker(): Promise<void> {
    registry.clear();
    return (closed ??= scheduler.waitUntilIdle().then(() => model.session.close()));
  }
  return {
    open(saved, { onExpire } = {}) {
      const transcript = new Transcript(decoder.createCache(), model.spec.label?.sampling ?? true);
      if (saved !== undefined) transcript.restore(saved);
      const isTrackerClosed = (): boolean => closed !== undefined;
      return createConversation(transcript, { scheduler, registry, isTrackerClosed, onExpire });
    },
    close: closeTracker,
    [Symbol.asyncDispose]: closeTracker,
  };
}
