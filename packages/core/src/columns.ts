/**
 * Typed Arrow columns that convert arrays of plain objects in bulk. Arrow's builders and row
 * proxies traverse every nesting level for each value, and infer a type per batch.
 */
import type { Data, DataType, Field, Float32, Int32, List, Struct } from 'apache-arrow';

import { arrow, countUtf8Bytes, createUtf8Decoder, encodeUtf8 } from '#platform';

/** `nulls` is a validity bitmap and its count of unset bits. */
type Nulls = { nullBitmap: Uint8Array; nullCount: number };

export interface Column<T> {
  /** Created lazily, so that declaring a table does not load Arrow. */
  readonly type: DataType;
  readonly nullable: boolean;
  /** The value stored for a null entry. */
  readonly placeholder: T;
  encode(values: readonly T[], nulls?: Nulls): Data;
  decode(data: Data): T[];
}

export type Columns<Row> = { readonly [Key in keyof Required<Row>]: Column<Row[Key]> };

function computeOffsets<T>(values: readonly T[], getSize: (value: T) => number): Int32Array {
  const offsets = new Int32Array(values.length + 1);
  for (let i = 0; i < values.length; i++) offsets[i + 1] = offsets[i]! + getSize(values[i]!);
  return offsets;
}

/** Calls `read` with the `[start, end)` offsets of each value of a list or text column. */
function mapRanges<T>(data: Data, readRange: (start: number, end: number) => T): T[] {
  const offsets = data.valueOffsets as Int32Array;
  const values: T[] = [];
  for (let i = 0; i < data.length; i++) values.push(readRange(offsets[i]!, offsets[i + 1]!));
  return values;
}

function createField(
  name: string,
  { type, nullable }: Pick<Column<unknown>, 'type' | 'nullable'>,
): Field {
  return new (arrow().Field)(name, type, nullable);
}

function createListType(item: Pick<Column<unknown>, 'type' | 'nullable'>): List {
  return new (arrow().List)(createField('item', item));
}

/** Defines a non-nullable column whose Arrow type is created lazily and cached. */
function defineColumn<T, Type extends DataType>(
  createType: () => Type,
  placeholder: T,
  encode: (values: readonly T[]) => object,
  decode: (data: Data) => T[],
): Column<T> & { readonly type: Type } {
  let type: Type | undefined;
  return {
    get type() {
      return (type ??= createType());
    },
    nullable: false,
    placeholder,
    encode(values, nulls) {
      return arrow().makeData({
        type: this.type,
        length: values.length,
        ...encode(values),
        ...nulls,
      });
    },
    decode,
  };
}

export function text<T extends string = string>(): Column<T> {
  return defineColumn(
    () => new (arrow().Utf8)(),
    '' as T,
    (values) => {
      const joined = values.join('');
      const data = encodeUtf8(joined);
      if (data.length === joined.length)
        return { data, valueOffsets: computeOffsets(values, (v) => v.length) };
      // Halves of a surrogate pair in two adjacent values must not be encoded as one character.
      const wellFormed = values.every((value) => value.isWellFormed());
      return {
        data: wellFormed ? data : encodeUtf8(values.map((value) => value.toWellFormed()).join('')),
        valueOffsets: computeOffsets(values, countUtf8Bytes),
      };
    },
    (data) => mapRanges(data, createUtf8Decoder(data.values as Uint8Array, data.length)) as T[],
  );
}

export function int32(): Column<number> {
  return defineColumn(
    () => new (arrow().Int32)(),
    0,
    (values) => ({ data: new Int32Array(values) }),
    (data) => Array.from((data.values as Int32Array).subarray(0, data.length)),
  );
}

export function float64(): Column<number> {
  return defineColumn(
    () => new (arrow().Float64)(),
    0,
    (values) => ({ data: new Float64Array(values) }),
    (data) => Array.from((data.values as Float64Array).subarray(0, data.length)),
  );
}

function createNumberListColumn<T extends Int32Array | Float32Array>(
  createItemType: () => Int32 | Float32,
  allocate: (length: number) => T,
): Column<T> {
  return defineColumn(
    () => createListType({ type: createItemType(), nullable: false }),
    allocate(0),
    (values) => {
      const valueOffsets = computeOffsets(values, (value) => value.length);
      const data = allocate(valueOffsets[values.length]!);
      values.forEach((value, i) => data.set(value, valueOffsets[i]));
      const type = createItemType() as Float32;
      return { valueOffsets, child: arrow().makeData({ type, length: data.length, data }) };
    },
    (data) => {
      const numbers = data.children[0]!.values as T;
      return mapRanges(data, (start, end) => numbers.subarray(start, end) as T);
    },
  );
}

/** A list of numbers, read as a view of the batch's memory. */
export function int32Array(): Column<Int32Array> {
  return createNumberListColumn(
    () => new (arrow().Int32)(),
    (length) => new Int32Array(length),
  );
}

export function float32Array(): Column<Float32Array> {
  return createNumberListColumn(
    () => new (arrow().Float32)(),
    (length) => new Float32Array(length),
  );
}

export function list<T>(item: Column<T>): Column<readonly T[]> {
  return defineColumn<readonly T[], List>(
    () => createListType(item),
    [],
    (values) => {
      const valueOffsets = computeOffsets(values, (value) => value.length);
      const items = new Array<T>(valueOffsets[values.length]!);
      let index = 0;
      for (const value of values) for (let i = 0; i < value.length; i++) items[index++] = value[i]!;
      return { valueOffsets, child: item.encode(items) };
    },
    (data) => {
      const items = item.decode(data.children[0]!);
      return mapRanges(data, (start, end) => items.slice(start, end));
    },
  );
}

export function struct<Row>(columns: Columns<Row>): Column<Row> & { readonly type: Struct } {
  const entries = Object.entries(columns) as [keyof Row & string, Column<Row[keyof Row]>][];
  return defineColumn(
    () => new (arrow().Struct)(entries.map(([name, column]) => createField(name, column))),
    Object.fromEntries(entries.map(([name, column]) => [name, column.placeholder])) as Row,
    (rows) => ({
      children: entries.map(([name, column]) => column.encode(rows.map((row) => row[name]))),
    }),
    (data) => {
      const rows: Record<string, unknown>[] = [];
      for (let i = 0; i < data.length; i++) rows.push({});
      entries.forEach(([name, column], index) => {
        const values = column.decode(data.children[index]!);
        for (let i = 0; i < rows.length; i++) {
          if (values[i] !== undefined) rows[i]![name] = values[i];
        }
      });
      return rows as Row[];
    },
  );
}

/** A column in which `undefined` is stored as null. */
export function optional<T>(column: Column<T>): Column<T | undefined> {
  return {
    get type() {
      return column.type;
    },
    nullable: true,
    placeholder: undefined,
    encode(values) {
      const nulls = { nullBitmap: new Uint8Array(Math.ceil(values.length / 64) * 8), nullCount: 0 };
      const filled = values.map((value, i) => {
        if (value === undefined) nulls.nullCount++;
        else nulls.nullBitmap[i >> 3]! |= 1 << (i & 7);
        return value ?? column.placeholder;
      });
      return column.encode(filled, nulls);
    },
    decode(data) {
      const values = column.decode(data);
      return data.nullCount === 0
        ? values
        : values.map((v, i) => (data.getValid(i) ? v : undefined));
    },
  };
}
