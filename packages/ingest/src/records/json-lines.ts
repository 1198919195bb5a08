import { InputError, LIMITS } from '@slotflow/core';

import type { InputFile } from '../files/input-file.js';
import { readTextChunks } from '../files/text.js';
import { RecordError } from '../record-error.js';
import {
  type JsonParser,
  type RawRecord,
  RECORD_TOO_DEEP,
  RECORD_TOO_LARGE,
} from './raw-record.js';

/** Reads one JSON value per line. A parse error affects only the record of that line. */
export async function* readJsonLines(
  file: InputFile,
  parseJson: JsonParser = JSON.parse,
): AsyncGenerator<RawRecord[]> {
  let lineNumber = 0;
  let partialLine = '';
  const parseLines = (lines: string[]): RawRecord[] =>
    lines.flatMap((line) => {
      lineNumber++;
      const json = line.trim();
      return json === '' ? [] : parseJsonLine(json, `line ${lineNumber}`, parseJson);
    });

  for await (const text of readTextChunks(file)) {
    const lines = text.split('\n');
    lines[0] = partialLine + lines[0]!;
    if (lines[0].length > LIMITS.recordSize) {
      const { reason: cause, remedy } = RECORD_TOO_LARGE;
      throw new InputError({ file: file.label, record: `line ${lineNumber + 1}`, cause, remedy });
    }
    partialLine = lines.pop()!;
    yield parseLines(lines);
  }
  yield parseLines([partialLine]);
}

export function parseJsonLine(
  json: string,
  location: string,
  parseJson: JsonParser = JSON.parse,
): RawRecord {
  try {
    return createParsedRecord(parseJson(json), location);
  } catch (error) {
    const detail = (error as Error).message.replace(/, (\.\.\.)?".*$| in JSON/s, '');
    const isUnclosed = /^[{[]/.test(json) && !/[}\]],?$/.test(json);
    const recordError = new RecordError(
      `the line is ${isUnclosed ? 'cut off, or ' : ''}not valid JSON (${detail})`,
      'Put one complete JSON object on each line.',
    );
    return { location, value: json, error: recordError };
  }
}

/** Applies the streaming parser's nesting limit to a value from JSON.parse. */
export function createParsedRecord(value: unknown, location: string): RawRecord {
  return isDeeperThan(value, LIMITS.nesting)
    ? { location, value: null, error: RECORD_TOO_DEEP }
    : { location, value };
}

function isDeeperThan(value: unknown, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (maxDepth === 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isDeeperThan(item, maxDepth - 1)) return true;
  } else {
    for (const key in value) if (isDeeperThan(value[key as never], maxDepth - 1)) return true;
  }
  return false;
}
