import type { Data, RecordBatch, Schema, Struct } from 'apache-arrow';

import { arrow } from '#platform';

import { type Columns, struct } from './columns.js';
import {
  batchItems,
  createSource,
  mapStage,
  type PassOptions,
  type Source,
  type Stage,
} from './source.js';

declare const rowType: unique symbol;

/** An Arrow record batch whose rows are of type `Row`. */
export type Batch<Row> = RecordBatch & { readonly [rowType]?: (row: Row) => Row };

/** The Arrow schema of a stream, with conversions between its batches and plain objects. */
export interface Table<Row> {
  readonly schema: Schema;
  toBatch(rows: readonly Row[]): Batch<Row>;
  toRows(batch: Batch<Row>): Row[];
  /** Groups rows into batches of at most `size` (default 256). `rows` must be re-iterable. */
  batches(rows: Iterable<Row> | Source<Row>, size?: number): Source<Batch<Row>>;
  rows(batches: Source<Batch<Row>>): Source<Row>;
}

export function defineTable<Row>(columns: Columns<Row>): Table<Row> {
  const row = struct(columns);
  let cachedSchema: Schema | undefined;
  const getSchema = (): Schema => (cachedSchema ??= new (arrow().Schema)(row.type.children));
  const toBatch = (rows: readonly Row[]): Batch<Row> =>
    new (arrow().RecordBatch)(getSchema(), row.encode(rows) as Data<Struct>);
  const toRows = (batch: Batch<Row>): Row[] => row.decode(batch.data);
  return {
    get schema() {
      return getSchema();
    },
    toBatch,
    toRows,
    batches: (rows, size = 256) =>
      createSource(async function* (options) {
        const pass = 'open' in rows ? rows.open(options) : rows;
        for await (const group of batchItems(pass, size)) yield toBatch(group);
      }),
    rows: (batches) =>
      createSource(async function* (options) {
        for await (const batch of batches.open(options)) yield* toRows(batch);
      }),
  };
}

/** Creates a stage that applies `transform` to each row. */
export function createRowStage<In, Out>(
  from: Table<In>,
  to: Table<Out>,
  transform: (row: In, options: PassOptions) => Out,
): Stage<Batch<In>, Batch<Out>> {
  return mapStage((batch: Batch<In>, options) =>
    to.toBatch(from.toRows(batch).map((row) => transform(row, options))),
  );
}
