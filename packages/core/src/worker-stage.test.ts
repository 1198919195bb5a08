import { expect, it, onTestFinished } from 'vitest';

import { int32 } from './columns.js';
import { InputError } from './errors.js';
import { createSource } from './source.js';
import { defineTable } from './table.js';
import { startWorkerStage } from './worker-stage.js';

const table = defineTable({ n: int32() });
const PREFETCH_COUNT = 3;
/** A lost message causes a hang, which this timeout detects. */
const TIMEOUT = { timeout: 30_000 };

/** A worker that adds its data and 100 for each epoch to every row, after running `code`. */
function startAddingWorker(code = '') {
  const module = `
    import { workerData } from 'node:worker_threads';
    import * as core from '${new URL('../dist/index.js', import.meta.url)}';
    const table = core.defineTable({ n: core.int32() });
    core.serveStage(core.mapStage((batch, { epoch = 0 }) => {
      const rows = table.toRows(batch);
      if (rows[0]?.n === 2) { ${code} }
      return table.toBatch(rows.map(({ n }) => ({ n: n + workerData + 100 * epoch })));
    }));`;
  return startWorker(module);
}

function startWorker(module) {
  const url = new URL(`data:text/javascript,${encodeURIComponent(module)}`);
  const worker = startWorkerStage(url, 10, PREFETCH_COUNT);
  onTestFinished(worker.close);
  return worker;
}

function createNumberSource(length, onProduce = () => {}) {
  return createSource(function* () {
    for (let n = 0; n < length; n++) {
      onProduce(n);
      yield table.toBatch([{ n }]);
    }
  });
}

const readValues = async (batches) =>
  (await Array.fromAsync(batches)).flatMap(table.toRows).map(({ n }) => n);

it('yields each pass in order, from its epoch and cursor', TIMEOUT, async () => {
  const { stage } = startAddingWorker();
  expect(await readValues(stage(createNumberSource(4)))).toEqual([10, 11, 12, 13]);
  expect(await readValues(stage(createNumberSource(4)).open({ epoch: 2, cursor: 1 }))).toEqual([
    211, 212, 213,
  ]);
  expect(await readValues(stage(createNumberSource(0)))).toEqual([]);
  expect(await readValues(stage(createSource(() => [table.toBatch([])])))).toEqual([]);
});

it('prefetches a bounded number of batches while the consumer is paused', TIMEOUT, async () => {
  const { stage } = startAddingWorker();
  let producedCount = 0;
  const reader = stage(createNumberSource(500, () => producedCount++))[Symbol.asyncIterator]();
  await reader.next();
  // A complete second pass allows time for the first pass to prefetch.
  expect(await readValues(stage(createNumberSource(100)))).toHaveLength(100);
  expect(producedCount).toBeGreaterThan(PREFETCH_COUNT);
  expect(producedCount).toBeLessThanOrEqual(PREFETCH_COUNT + 6);
  await reader.return();
  expect(await readValues(stage(createNumberSource(1)))).toEqual([10]);
});

it.each([
  ['throws', 'throw new RangeError("too wide")', /too wide/],
  ['exits', 'process.exit(0)', /port closed/],
  ['crashes outside the stage', 'return new Promise(() => setImmediate(() => null.x))', /null/],
  ['throws what cannot be cloned', 'throw new Error("odd", { cause: { f() {} } })', /odd/],
])('fails the reader when the worker %s', TIMEOUT, async (_, code, message) => {
  await expect(
    Array.fromAsync(startAddingWorker(code).stage(createNumberSource(5))),
  ).rejects.toThrow(message);
});

it('reports a module that fails to load, on every pass', TIMEOUT, async () => {
  const { stage } = startWorker('throw new Error("cannot start")');
  await expect(Array.fromAsync(stage(createNumberSource(5)))).rejects.toThrow('cannot start');
  await expect(Array.fromAsync(stage(createNumberSource(5)))).rejects.toThrow('cannot start');
});

it('preserves an InputError thrown by the worker or the source', TIMEOUT, async () => {
  const problem = { file: 'a.csv', cause: 'the row is invalid', remedy: 'Fix the row.' };
  const { stage } = startAddingWorker(`throw new core.InputError(${JSON.stringify(problem)})`);
  const failing = createNumberSource(1, () => {
    throw new InputError(problem);
  });
  for (const source of [createNumberSource(5), failing]) {
    const error = await Array.fromAsync(stage(source)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.problem).toEqual(problem);
  }
});

it('rejects with the abort reason when aborted while the consumer waits', TIMEOUT, async () => {
  const controller = new AbortController();
  const source = createSource(function* ({ signal }) {
    controller.abort();
    signal.throwIfAborted();
    yield table.toBatch([]);
  });
  const pass = startAddingWorker().stage(source).open({ signal: controller.signal });
  expect(await Array.fromAsync(pass).catch((thrown) => thrown)).toBe(controller.signal.reason);
});
