import { expect, it, onTestFinished, vi } from 'vitest';

import { untrainedModel } from '../model.fixture.js';
import { ConversationExpiredError } from './conversation-limits.js';
import { loadTracker } from './live-tracker.js';

async function createTracker(options) {
  const tracker = await loadTracker(untrainedModel, options);
  onTestFinished(tracker.close);
  return tracker;
}

/** Fakes the clock and timers, and returns a function that advances the clock alone. */
function mockClock() {
  let nowMs = 1;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    spy.mockRestore();
    vi.useRealTimers();
  });
  return (seconds) => (nowMs += seconds * 1000);
}

it('expires the least recently used conversation, and still answers its pending round', async () => {
  const tracker = await createTracker({ maxConversations: 2 });
  const onExpire = vi.fn();
  const [active, idle] = [tracker.open(), tracker.open(undefined, { onExpire })];
  const pendingAnswer = idle.add('user', 'large tea');
  await active.add('system', 'Hello');
  const newest = tracker.open();
  expect([active.expired, idle.expired, newest.expired]).toEqual([false, true, false]);
  await expect(idle.add('user', 'small')).rejects.toThrow(ConversationExpiredError);
  expect(() => JSON.stringify(idle)).toThrow(/limit of 2 open conversations/);
  expect((await pendingAnswer).state).toEqual((await newest.add('user', 'large tea')).state);
  expect(onExpire.mock.calls).toEqual([[newest.toJSON()]]);
});

it('does not count an ended conversation, which can still be saved', async () => {
  const tracker = await createTracker({ maxConversations: 2 });
  const [first, second] = [tracker.open(), tracker.open()];
  await second.add('user', 'tea');
  second.end();
  tracker.open();
  expect(first.expired).toBe(false);
  expect(second.toJSON().turns).toHaveLength(1);
});

it('measures the default idle timeout of one day from the last utterance', async () => {
  const conversation = (await createTracker()).open();
  const advanceClock = mockClock();
  for (const text of ['one', 'two', 'three']) {
    await conversation.add('system', text);
    advanceClock(86_399);
  }
  expect(conversation.expired).toBe(false);
  advanceClock(2);
  await expect(conversation.add('user', 'tea')).rejects.toThrow(/idle timeout of 86400 s/);
});

it('expires an idle conversation that is never accessed again', async () => {
  const tracker = await createTracker({ idleTimeoutSeconds: 5 });
  const advanceClock = mockClock();
  const onExpire = vi.fn();
  const conversation = tracker.open(undefined, { onExpire });
  advanceClock(6);
  vi.advanceTimersByTime(6000);
  expect(onExpire).toHaveBeenCalledOnce();
  expect(conversation.expired).toBe(true);
});

it.each([
  ['idleTimeoutSeconds', 0],
  ['idleTimeoutSeconds', 3e6],
  ['maxConversations', 1.5],
])('rejects %s = %d by name', async (name, value) => {
  await expect(loadTracker(untrainedModel, { [name]: value })).rejects.toThrow(
    new RegExp(`^${name}: `),
  );
});
