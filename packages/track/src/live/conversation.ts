import { InputError, type Speaker } from '@slotflow/core';

import type { Answer } from './answer.js';
import { ConversationExpiredError, type ConversationRegistry } from './conversation-limits.js';
import type { Scheduler } from './scheduler.js';
import type { SavedConversation, Transcript } from './transcript.js';

export interface Conversation {
  /**
   * Utterances are appended in call order. Concurrently pending rounds are decoded in one batch.
   */
  add(speaker: 'user', text: string): Promise<Answer>;
  add(speaker: Speaker, text: string): Promise<Answer | undefined>;
  toJSON(): SavedConversation;
  /**
   * Frees the conversation's KV cache, and excludes the conversation from the `maxConversations`
   * count.
   */
  end(): void;
  /**
   * Whether the conversation has expired. If true, `add` rejects and `toJSON` throws with a
   * `ConversationExpiredError`.
   */
  readonly expired: boolean;
}

export interface OpenOptions {
  /** Called once if the conversation expires, with a copy that `open` can restore. */
  readonly onExpire?: ((saved: SavedConversation) => void) | undefined;
}

interface ConversationOptions extends OpenOptions {
  readonly scheduler: Scheduler;
  readonly registry: ConversationRegistry;
  isTrackerClosed(): boolean;
}

/** `transcript` is set to undefined on expiry, which releases its utterances and state. */
export function createConversation(
  transcript: Transcript | undefined,
  { scheduler, registry, isTrackerClosed, onExpire }: ConversationOptions,
): Conversation {
  let expiryCause = '';
  let lastAnswerSettled: Promise<unknown> = Promise.resolve();

  function freeCache(): void {
    if (!transcript) return;
    const { cache } = transcript;
    scheduler.evictCache(cache);
    // A pending round fills the KV cache again.
    void lastAnswerSettled.then(() => scheduler.evictCache(cache));
  }

  const entry = {
    expire(cause: string): void {
      const saved = transcript!.save();
      freeCache();
      [transcript, expiryCause] = [undefined, cause];
      onExpire?.(saved);
    },
    /** Applies an idle timeout that has elapsed, even if its timer has not fired yet. */
    isExpired(): boolean {
      registry.get(reference);
      return !transcript;
    },
  };
  const reference = new WeakRef(entry);

  function getTranscript(): Transcript {
    if (entry.isExpired()) throw new ConversationExpiredError(expiryCause);
    return transcript!;
  }

  async function addUtterance(speaker: Speaker, text: string): Promise<Answer | undefined> {
    if (isTrackerClosed())
      throw new InputError({ cause: 'the tracker is closed', remedy: 'Load it again.' });
    const current = getTranscript();
    current.push({ speaker, text });
    registry.set(reference, true);
    if (speaker !== 'user') return undefined;
    const answer = scheduler.requestAnswer(current);
    lastAnswerSettled = Promise.allSettled([answer]).then(() => undefined);
    return answer;
  }

  registry.set(reference, true);
  return {
    add: addUtterance as Conversation['add'],
    toJSON: () => getTranscript().save(),
    end(): void {
      registry.delete(reference);
      freeCache();
    },
    get expired(): boolean {
      return entry.isExpired();
    },
  };
}
