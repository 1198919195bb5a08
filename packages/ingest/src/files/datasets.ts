/**
 * Reads the dataset directories of Spark, Hive and similar writers: one table in many part files.
 */
import { posix } from 'node:path';
import { unescape } from 'node:querystring';

import { isJsonObject } from '@slotflow/core';

import type { RawRecord, RecordReader } from '../records/raw-record.js';
import type { InputFile } from './input-file.js';

const PARTITION_DIRECTORY = /^([^=]+)=(.*)$/s;
const PART_FILE = /^(part[-._]\d+|\d{6}_\d+)/;
const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** Parses the `name=value` directories of the relative path `fileName` into column values. */
export function parsePartition(fileName: string): Record<string, string | null> | undefined {
  const entries = fileName
    .split('/')
    .slice(0, -1)
    .flatMap((directory) => {
      const [, name, value] = PARTITION_DIRECTORY.exec(directory) ?? [];
      if (name === undefined) return [];
      return [[unescape(name), value === NULL_PARTITION ? null : unescape(value!)] as const];
    });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Wraps `readRecords` to add the partition columns of `fileName` to every record. */
export function addPartitionColumns(readRecords: RecordReader, fileName: string): RecordReader {
  const partition = parsePartition(fileName);
  if (!partition) return readRecords;
  return async function* (file, parseJson) {
    for await (const records of readRecords(file, parseJson)) {
      yield records.map((record) =>
        isJsonObject(record.value)
          ? { ...record, value: { ...partition, ...record.value } }
          : record,
      );
    }
  };
}

/** Returns the relative directory of the dataset, or undefined if `fileName` is not a part file. */
export function findDatasetDirectory(fileName: string): string | undefined {
  const directories = fileName.split('/').slice(0, -1);
  const index = directories.findIndex((directory) => PARTITION_DIRECTORY.test(directory));
  if (index >= 0) return directories.slice(0, index).join('/');
  return PART_FILE.test(posix.basename(fileName)) ? directories.join('/') : undefined;
}

/** Reads `parts` as one table. Each record's location names its part file. */
export function concatenateParts(
  parts: readonly { file: InputFile; read: RecordReader }[],
  signal: AbortSignal | undefined,
): { file: InputFile; read: RecordReader } {
  const first = parts[0]!.file;
  const directory = findDatasetDirectory(first.name)!;
  const getPartName = ({ name }: InputFile): string => posix.relative(directory, name);
  const label = first.label.slice(0, -getPartName(first).length - 1) || '.';
  return {
    file: { ...first, label, size: parts.reduce((sum, { file }) => sum + file.size, 0) },
    async *read(_, parseJson) {
      for (const { file, read: readRecords } of parts) {
        const partName = getPartName(file);
        let isFirst = true;
        for await (const records of readRecords(file, parseJson)) {
          signal?.throwIfAborted();
          yield records.map((record): RawRecord => {
            const boundary = isFirst ? 'part' : record.boundary;
            isFirst = false;
            return { ...record, location: `${partName}, ${record.location}`, boundary };
          });
        }
      }
    },
  };
}
