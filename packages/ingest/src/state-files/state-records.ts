/** Splits a state file of any layout into unvalidated `{id, split?, rounds}` records. */
import { InputError, isJsonObject, quoteText } from '@slotflow/core';

import { ARROW_MAGIC, type InputFile, readHead, startsWithMagic } from '../files/input-file.js';
import { parseJsonLine } from '../records/json-lines.js';
import type { RawRecord } from '../records/raw-record.js';
import { loadFileIntoMemory, readFullText } from './in-memory-file.js';
import { assertUniqueKeys, throwSyntaxError, tryParseJson } from './json-document.js';

/** Whether an object is one dialog rather than a map from ids, in which every value is a list. */
export function isSingleDialog(json: Record<string, unknown>): boolean {
  return 'id' in json && !Array.isArray(json.id);
}

export async function readStateRecords(path: string): Promise<RawRecord[]> {
  const file = await loadFileIntoMemory(path);
  if (startsWithMagic(await readHead(file), ARROW_MAGIC)) {
    return (await import('./arrow-states.js')).readArrowStateRecords(file);
  }
  const text = await readFullText(file);
  const json = tryParseJson(text);
  if (json === undefined) return parseJsonLines(file, text);
  if (!isJsonObject(json) || isSingleDialog(json)) {
    return [json].flat().map((value, index) => ({ location: `record ${index + 1}`, value }));
  }
  const dialogs = Object.entries(json);
  // Each dialog has one array of objects, its rounds. Additional arrays may indicate a duplicate
  // id.
  const listCount = text.match(/\[\s*\{/g)?.length ?? 0;
  const nonEmpty = dialogs.filter(([, rounds]) => Array.isArray(rounds) && isJsonObject(rounds[0]));
  if (listCount > nonEmpty.length) await assertUniqueKeys(file);
  return dialogs.map(([id, rounds]) => ({
    location: `dialog ${quoteText(id)}`,
    value: { id, rounds },
  }));
}

/** If the first line is not valid JSON, the error is located as for a single JSON document. */
async function parseJsonLines(file: InputFile, text: string): Promise<RawRecord[]> {
  const records: RawRecord[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const record = parseJsonLine(line.trim(), `line ${index + 1}`);
    if (record.error) {
      if (records.length === 0) break;
      const { reason: cause, remedy } = record.error;
      throw new InputError({ file: file.label, record: record.location, cause, remedy });
    }
    records.push(record);
  }
  return records.length > 0 ? records : throwSyntaxError(file, text);
}
