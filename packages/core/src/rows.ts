/** Conversions between a stream of record batches and an array of its rows. */
import { createSource, type Source } from './source.js';
import type { Batch, Table } from './table.js';

/** The input of a stage: a stream of record batches, or a plain array of rows. */
export type RowInput<Row> = Source<Batch<Row>> | readonly Row[];

const rowLoaders = new WeakMap<object, () => Promise<readonly unknown[]>>();

/** Encodes an array as batches of `table`, and returns a stream unchanged. */
export function toBatches<Row>(table: Table<Row>, input: RowInput<Row>): Source<Batch<Row>> {
  return 'open' in input ? input : table.batches(input);
}

/** A stream of the rows that `loadRows` returns. `readAllRows` reads it without loading Arrow. */
export function createRowSource<Row>(
  table: Table<Row>,
  loadRows: () => Promise<readonly Row[]>,
): Source<Batch<Row>> {
  const source = createSource(async function* () {
    yield* table.batches(await loadRows());
  });
  rowLoaders.set(source, loadRows);
  return source;
}

/** Decodes a stream into an array, and returns an array unchanged. */
export async function readAllRows<Row>(
  table: Table<Row>,
  input: RowInput<Row>,
  signal?: AbortSignal,
): Promise<readonly Row[]> {
  signal?.throwIfAborted();
  if (!('open' in input)) return input;
  const loadRows = rowLoaders.get(input) as (() => Promise<readonly Row[]>) | undefined;
  return loadRows ? loadRows() : Array.fromAsync(table.rows(input).open({ signal }));
}
