/** Converts Arrow columns to JSON-like values. */
import { arrow } from '@slotflow/core';
import type * as Arrow from 'apache-arrow';

import {
  decodeSignedInteger,
  formatDecimal,
  formatDuration,
  formatTime,
  formatTimestamp,
  NANOSECONDS_PER,
  shortenFloat,
} from './typed-values.js';

const { DataType, DateUnit, IntervalUnit, TimeUnit, Type, Vector } = arrow();

/** The record batches of a file share their dictionaries. */
const decodedDictionaries = new WeakMap<Arrow.Vector, unknown[]>();

export function decodeColumn(data: Arrow.Data): unknown[] {
  const getValue = createValueGetter(data);
  return Array.from({ length: data.length }, (_, i) => (data.getValid(i) ? getValue(i) : null));
}

export function toNanoseconds(ticks: number | bigint, unit: Arrow.TimeUnit): bigint {
  return BigInt(ticks) * NANOSECONDS_PER[TimeUnit[unit] as keyof typeof TimeUnit];
}

function createValueGetter(data: Arrow.Data): (index: number) => unknown {
  const { type, stride } = data;
  const values = data.values as Int32Array | BigInt64Array;
  const getInteger = (index: number): bigint => BigInt(values[index]!);
  if (DataType.isDictionary(type)) {
    const entries = decodedDictionaries.getOrInsertComputed(data.dictionary!, (dictionary) =>
      dictionary.data.flatMap(decodeColumn),
    );
    return (i) => entries[Number(values[i])];
  }
  if (DataType.isStruct(type)) {
    const columns = data.children.map(decodeColumn);
    return (i) => Object.fromEntries(type.children.map(({ name }, j) => [name, columns[j]![i]]));
  }
  if ([Type.List, Type.LargeList, Type.FixedSizeList, Type.Map].includes(data.typeId)) {
    const items = decodeColumn(data.children[0]!);
    const getOffset = (i: number): number =>
      DataType.isFixedSizeList(type) ? i * stride : Number(data.valueOffsets[i]);
    const getItems = (i: number): unknown[] => items.slice(getOffset(i), getOffset(i + 1));
    if (!DataType.isMap(type)) return getItems;
    return (i) =>
      Object.fromEntries(getItems(i).map((entry) => Object.values(entry!) as [string, unknown]));
  }
  if (DataType.isTimestamp(type))
    return (i) => formatTimestamp(toNanoseconds(values[i]!, type.unit), type.timezone);
  if (DataType.isDate(type)) {
    const unit = NANOSECONDS_PER[type.unit === DateUnit.DAY ? 'DAY' : 'MILLISECOND'];
    return (i) => formatTimestamp(getInteger(i) * unit);
  }
  if (DataType.isTime(type)) return (i) => formatTime(toNanoseconds(values[i]!, type.unit));
  if (DataType.isDuration(type)) return (i) => formatDuration(toNanoseconds(values[i]!, type.unit));
  if (DataType.isInterval(type))
    return (i) => formatInterval(values.subarray(i * stride, (i + 1) * stride), type.unit);
  if (DataType.isDecimal(type)) {
    const width = type.bitWidth / 8;
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const getBytes = (i: number): Uint8Array => bytes.slice(i * width, (i + 1) * width).reverse();
    return (i) => formatDecimal(decodeSignedInteger(getBytes(i)), type.scale);
  }
  const vector = new Vector([data]);
  if (!DataType.isFloat(type)) return (i): unknown => vector.get(i);
  const bitWidth = ([16, 32, 64] as const)[type.precision];
  return (i) => shortenFloat(vector.get(i) as number, bitWidth);
}

function formatInterval(words: Int32Array | BigInt64Array, unit: Arrow.IntervalUnit): string {
  const [first = 0n, second = 0n, low = 0n, high = 0n] = [...words].map(BigInt);
  const { DAY, MILLISECOND } = NANOSECONDS_PER;
  return unit === IntervalUnit.DAY_TIME
    ? formatDuration(first * DAY + second * MILLISECOND)
    : formatDuration(second * DAY + (high << 32n) + BigInt.asUintN(32, low), Number(first));
}
