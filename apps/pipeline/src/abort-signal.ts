import { setImmediate } from 'node:timers/promises';

import { createSource, type Source } from '@slotflow/core';

/** Wraps `source` so that `signal` aborts it, for consumers that accept no signal. */
export function withAbortSignal<T>(source: Source<T>, signal: AbortSignal | undefined): Source<T> {
  return createSource(async function* (options) {
    for await (const item of source.open({ ...options, signal })) {
      yield item;
      // Yields to the event loop, as an in-memory source would block signal handlers.
      await setImmediate();
    }
  });
}
