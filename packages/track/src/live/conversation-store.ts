import { hash } from 'node:crypto';

import { InputError } from '@slotflow/core';
import { LRUCache } from 'lru-cache';

import type { Conversation } from './conversation.js';
import { ConversationExpiredError } from './conversation-limits.js';
import type { LiveTracker } from './live-tracker.js';

const MAX_EXPIRED_IDS = 500_000;

/** The digest makes an entry's size independent of the length of `id`. */
function hashId(id: string | number): string {
  return hash('sha256', JSON.stringify(String(id)), 'base64');
}

/** The open conversations by id, and the ids that expired most recently. */
export class ConversationStore {
  private readonly conversations = new Map<string, Conversation>();
  private readonly expiredKeys: LRUCache<string, true>;

  constructor(
    private readonly tracker: LiveTracker,
    maxExpiredIds = MAX_EXPIRED_IDS,
  ) {
    this.expiredKeys = new LRUCache({ maxSize: maxExpiredIds, sizeCalculation: () => 1 });
  }

  /**
   * Opens a conversation for an unknown `id`. Throws for an expired `id`, unless `saved` is given.
   */
  getOrOpen(id: string | number, saved?: unknown): Conversation {
    const key = hashId(id);
    const existing = this.conversations.get(key);
    if (existing && !existing.expired) {
      if (saved === undefined) return existing;
      throw new InputError({ cause: 'a conversation of this id is open', remedy: 'End it first.' });
    }
    if (saved === undefined && this.expiredKeys.get(key)) {
      throw new ConversationExpiredError(
        'the conversation expired under option `idleTimeoutSeconds` or option `maxConversations`',
      );
    }
    const onExpire = (): void => {
      this.conversations.delete(key);
      this.expiredKeys.set(key, true);
    };
    const conversation = this.tracker.open(saved, { onExpire });
    this.expiredKeys.delete(key);
    this.conversations.set(key, conversation);
    return conversation;
  }

  /** Makes `id` available for a new conversation, whether it is open, expired or unknown. */
  endConversation(id: string | number): void {
    const key = hashId(id);
    this.conversations.get(key)?.end();
    this.conversations.delete(key);
    this.expiredKeys.delete(key);
  }
}
