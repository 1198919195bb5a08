/** Converts the Parquet values that hyparquet would round, or leave as tick counts, to exact text. */
import { arrow, isJsonObject } from '@slotflow/core';
import type * as Arrow from 'apache-arrow';
import { type FileMetaData, parquetSchema, type SchemaElement, type SchemaTree } from 'hyparquet';

import { toNanoseconds } from './arrow-values.js';
import {
  decodeSignedInteger,
  formatDecimal,
  formatDuration,
  formatTime,
  formatTimestamp,
  NANOSECONDS_PER,
  shortenFloat,
} from './typed-values.js';

const { DataType, RecordBatchReader } = arrow();

type Converter = (value: unknown) => unknown;

const UNITS = {
  MILLIS: NANOSECONDS_PER.MILLISECOND,
  MICROS: NANOSECONDS_PER.MICROSECOND,
  NANOS: NANOSECONDS_PER.NANOSECOND,
};

/**
 * Returns the function that converts a row, and removes from `metadata` the annotations that it
 * handles, so that hyparquet returns their physical values. Rows must be read with `utf8: false`.
 */
export function prepareRowConverter(metadata: FileMetaData): Converter {
  const leaves = metadata.schema.slice(1).filter((element) => !element.num_children);
  const arrowTypes = readArrowLeafTypes(metadata);
  const converters = new Map<SchemaElement, Converter>();
  for (const [index, element] of leaves.entries()) {
    const arrowType = arrowTypes.length === leaves.length ? arrowTypes[index] : undefined;
    const converter = createLeafConverter(element, arrowType);
    if (converter) {
      converters.set(element, converter);
      if (element.logical_type?.type !== 'FLOAT16') delete element.logical_type;
      delete element.converted_type;
    } else if (element.type === 'BYTE_ARRAY' && !element.logical_type)
      element.converted_type ??= 'UTF8';
  }
  return createNodeConverter(parquetSchema(metadata), converters) ?? ((row) => row);
}

/** Parquet has no time zones or durations, so Arrow writers embed their own schema. */
function readArrowLeafTypes(metadata: FileMetaData): Arrow.DataType[] {
  const encoded = metadata.key_value_metadata?.find(({ key }) => key === 'ARROW:schema')?.value;
  if (!encoded || !metadata.schema.some(({ type }) => type === 'INT64')) return [];
  const listLeafTypes = ({ type }: Arrow.Field<Arrow.DataType>): Arrow.DataType[] =>
    type.children?.length ? type.children.flatMap(listLeafTypes) : [type];
  const reader = RecordBatchReader.from(Uint8Array.fromBase64(encoded));
  return reader.open().schema.fields.flatMap(listLeafTypes);
}

function createLeafConverter(
  element: SchemaElement,
  arrowType: Arrow.DataType | undefined,
): Converter | undefined {
  const { type, logical_type: logical, converted_type: converted } = element;
  const [legacyType, legacyUnit] = converted?.split('_') ?? [];
  const annotation = logical?.type ?? legacyType;
  const unit = UNITS[(logical && 'unit' in logical ? logical.unit : legacyUnit) as 'MILLIS'];
  const toInteger = (value: unknown): bigint =>
    value instanceof Uint8Array ? decodeSignedInteger(value) : BigInt(value as number | bigint);
  switch (annotation) {
    case 'DECIMAL': {
      const scale = (logical?.type === 'DECIMAL' ? logical.scale : element.scale) ?? 0;
      return (value) => formatDecimal(toInteger(value), scale);
    }
    case 'DATE':
      return (value) => formatTimestamp(toInteger(value) * NANOSECONDS_PER.DAY);
    case 'TIME':
      return (value) => formatTime(toInteger(value) * unit);
    case 'TIMESTAMP': {
      const isUtc = logical?.type === 'TIMESTAMP' && logical.isAdjustedToUTC;
      const arrowTimeZone = DataType.isTimestamp(arrowType) ? arrowType.timezone : undefined;
      const timeZone = arrowTimeZone || (isUtc ? 'UTC' : undefined);
      return (value) => formatTimestamp(toInteger(value) * unit, timeZone);
    }
    case 'INTERVAL':
      return (value) => formatInterval(value as Uint8Array);
    case 'FLOAT16':
      return (value) => shortenFloat(value as number, 16);
  }
  if (type === 'FLOAT' || type === 'DOUBLE')
    return (value) => shortenFloat(value as number, type === 'FLOAT' ? 32 : 64);
  if (DataType.isDuration(arrowType))
    return (value) => formatDuration(toNanoseconds(value as bigint, arrowType.unit));
  return undefined;
}

function formatInterval(bytes: Uint8Array): string {
  const [months, days, milliseconds] = new Uint32Array(Uint8Array.from(bytes).buffer);
  const { DAY, MILLISECOND } = NANOSECONDS_PER;
  return formatDuration(BigInt(days!) * DAY + BigInt(milliseconds!) * MILLISECOND, months);
}

/**
 * Returns undefined if no leaf under `node` needs conversion. The converter mutates its argument.
 */
function createNodeConverter(
  node: SchemaTree,
  leafConverters: ReadonlyMap<SchemaElement, Converter>,
): Converter | undefined {
  const { element, children } = node;
  const annotation = element.logical_type?.type ?? element.converted_type;
  let convertItem = leafConverters.get(element);
  if (annotation === 'LIST') {
    // The three-level encoding wraps each item in a group of one field, which hyparquet removes.
    const [repeated] = children;
    const item = repeated!.children.length === 1 ? repeated!.children[0]! : repeated!;
    return createNodeConverter(item, leafConverters);
  }
  if (children.length > 0) {
    const isMap = annotation === 'MAP';
    const fieldConverters = (isMap ? children[0]!.children.slice(1) : children).flatMap((child) => {
      const convertField = createNodeConverter(child, leafConverters);
      return convertField ? [[child.element.name, convertField] as const] : [];
    });
    if (fieldConverters.length === 0) return undefined;
    convertItem = (value) => {
      if (!isJsonObject(value)) return value;
      for (const [name, convertField] of fieldConverters) {
        for (const key of isMap ? Object.keys(value) : [name])
          value[key] = convertField(value[key]);
      }
      return value;
    };
  }
  if (!convertItem) return undefined;
  const convertValue: Converter = (value) => {
    if (value === null || value === undefined) return null;
    return Array.isArray(value) ? value.map(convertValue) : convertItem(value);
  };
  return convertValue;
}
