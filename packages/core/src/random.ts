import { createHash } from 'node:crypto';

import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** Returns a uniform random number in [0, 1). */
  next(): number;
  /** Returns a uniform random integer from 0 to `count - 1`. */
  nextInt(count: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  toShuffled<T>(items: readonly T[]): T[];
}

/** Creates a generator seeded only by `key`, such as (seed, epoch, dialog id). */
export function createRandom(...key: readonly (string | number)[]): Random {
  const digest = createHash('md5').update(JSON.stringify(key)).digest();
  const generator = xoroshiro128plusFromState(
    [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)),
  );
  const nextFloat = (): number => (generator.next() >>> 0) / 2 ** 32;
  const nextInt = (count: number): number => Math.floor(nextFloat() * count);
  return {
    next: nextFloat,
    nextInt,
    chance: (probability) => nextFloat() < probability,
    pick: (items) => items[nextInt(items.length)]!,
    toShuffled(items) {
      const result = [...items];
      for (let i = result.length - 1; i > 0; i--) {
        const j = nextInt(i + 1);
        [result[i], result[j]] = [result[j]!, result[i]!];
      }
      return result;
    },
  };
}
