import { setImmediate } from 'node:timers/promises';

import { describe, expect, it } from 'vitest';

import { int32 } from './columns.js';
import { shuffle } from './shuffle.js';
import { concatSources, createSource, mapStage } from './source.js';
import { defineTable } from './table.js';

const table = defineTable({ n: int32() });
const CAPACITY = 4;

function createCountingSource(length) {
  const observed = { producedCount: 0, closed: false, options: undefined };
  const source = createSource(function* (options) {
    observed.options = options;
    try {
      for (let n = 0; n < length; n++) yield { n: (observed.producedCount++, n) };
    } finally {
      observed.closed = true;
    }
  });
  return { source, seen: observed };
}

describe.each([
  ['a source', (source) => source],
  ['mapStage', mapStage(async ({ n }) => ({ n: -n }))],
  ['concatSources', (source) => concatSources([source, source])],
  ['shuffle', (source) => shuffle(source, 1, CAPACITY)],
  ['batching', (source) => table.rows(table.batches(source, CAPACITY))],
])('%s', (_, stage) => {
  it('can be read twice, and from any cursor', async () => {
    const items = stage(createCountingSource(10).source);
    const all = await Array.fromAsync(items);
    expect(all.length).toBeGreaterThanOrEqual(10);
    for (const cursor of [0, 1, 7, all.length, 99]) {
      expect(await Array.fromAsync(items.open({ cursor }))).toEqual(all.slice(cursor));
    }
  });

  it('evaluates lazily, and closes its input when the consumer stops', async () => {
    const { source, seen: observed } = createCountingSource(100);
    const reader = stage(source)[Symbol.asyncIterator]();
    await reader.next();
    await setImmediate();
    expect(observed.producedCount).toBeLessThanOrEqual(CAPACITY + 1);
    await reader.return();
    expect(observed.closed).toBe(true);
  });

  it('stops immediately when aborted', async () => {
    const { source, seen: observed } = createCountingSource(100);
    const controller = new AbortController();
    const reader = stage(source).open({ signal: controller.signal })[Symbol.asyncIterator]();
    await reader.next();
    controller.abort(new Error('cancelled'));
    await expect(reader.next()).rejects.toThrow('cancelled');
    expect(observed.closed).toBe(true);
    await expect(
      Array.fromAsync(stage(source).open({ signal: controller.signal })),
    ).rejects.toThrow('cancelled');
  });

  it('passes the epoch and the signal upstream', async () => {
    const { source, seen: observed } = createCountingSource(1);
    const { signal } = new AbortController();
    await Array.fromAsync(stage(source).open({ epoch: 3, signal }));
    expect(observed.options).toEqual({ epoch: 3, signal });
  });
});

it.each([CAPACITY, 100])(
  'shuffles by seed and epoch with a buffer of %i items',
  async (capacity) => {
    const getOrder = async (seed, epoch) =>
      (
        await Array.fromAsync(
          shuffle(createCountingSource(30).source, seed, capacity).open({ epoch }),
        )
      ).map(({ n }) => n);
    const first = await getOrder(1, 0);
    expect(first.toSorted((a, b) => a - b)).toEqual([...Array(30).keys()]);
    expect(await getOrder(1, 0)).toEqual(first);
    expect(await getOrder(1, 1)).not.toEqual(first);
    expect(await getOrder(2, 0)).not.toEqual(first);
  },
);
