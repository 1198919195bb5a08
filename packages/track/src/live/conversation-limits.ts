/** Expires open conversations by idle time and by count. */
import { formatFirstIssue, InputError } from '@slotflow/core';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

const limitsSchema = z.object({
  // setTimeout takes at most 2^31 - 1 milliseconds.
  idleTimeoutSeconds: z.number().positive().max(2_000_000).default(86_400),
  maxConversations: z.int().positive().default(50_000),
});

export interface ConversationLimits {
  /**
   * The time without an utterance after which a conversation expires. Default 86,400; at most
   * 2,000,000.
   */
  readonly idleTimeoutSeconds?: number | undefined;
  /**
   * The maximum number of open conversations. Exceeding it expires the least recently used
   * conversation. Default 50,000.
   */
  readonly maxConversations?: number | undefined;
}

/** The conversation's utterances and state were discarded, so it cannot continue. */
export class ConversationExpiredError extends InputError {
  constructor(cause: string) {
    super({ cause, remedy: 'End it, then start a new conversation or restore a saved one.' });
  }
}

/** The reference is weak, so a conversation that its caller drops is garbage-collected. */
export type ConversationRef = WeakRef<{ expire(cause: string): void }>;

/** The open conversations. `set` restarts an idle timeout, and `get` applies an elapsed timeout. */
export type ConversationRegistry = LRUCache<ConversationRef, true>;

export function createConversationRegistry(limits: ConversationLimits): ConversationRegistry {
  const parsed = limitsSchema.safeParse(limits);
  if (!parsed.success)
    throw new InputError({ cause: formatFirstIssue(parsed.error), remedy: 'Correct that option.' });
  const { idleTimeoutSeconds, maxConversations } = parsed.data;
  const causes: Partial<Record<LRUCache.DisposeReason, string>> = {
    expire: `the conversation expired after the idle timeout of ${idleTimeoutSeconds} s`,
    evict: `the conversation expired as the least recently used, at the limit of ${maxConversations} open conversations`,
  };
  return new LRUCache({
    // Unlike `max`, `maxSize` allocates nothing in advance.
    maxSize: maxConversations,
    sizeCalculation: () => 1,
    ttl: Math.ceil(idleTimeoutSeconds * 1000),
    ttlAutopurge: true,
    ttlResolution: 0,
    disposeAfter(_, reference, reason) {
      if (causes[reason]) reference.deref()?.expire(causes[reason]);
    },
  });
}
