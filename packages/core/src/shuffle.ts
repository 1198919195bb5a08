import { createRandom } from './random.js';
import { createSource, type Source } from './source.js';

/**
 * Shuffles each epoch with a buffer of at most `capacity` items. A stream that fits is shuffled
 * uniformly; in a longer stream an item moves forward by at most `capacity` positions.
 */
export function shuffle<T>(source: Source<T>, seed: number, capacity = 20_000): Source<T> {
  return createSource(async function* (options) {
    const random = createRandom(seed, options.epoch ?? 0, 'shuffle');
    const buffer: T[] = [];
    for await (const item of source.open(options)) {
      const index = buffer.length < capacity ? buffer.length : random.nextInt(capacity);
      if (index < buffer.length) yield buffer[index]!;
      buffer[index] = item;
    }
    yield* random.toShuffled(buffer);
  });
}
