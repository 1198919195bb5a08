/** The per-file step of ingestion: converts records to validated dialogs or errors. */
import { isJsonObject, type Utterance } from '@slotflow/core';

import { accumulateStates } from './changes-only.js';
import { checkTurns, noteMismatchedSpans } from './check-turns.js';
import { createDontcareMapper } from './dontcare.js';
import { stripExtensions } from './files/file-names.js';
import type { InputFile } from './files/input-file.js';
import { restoreIntegerLabels } from './float-labels.js';
import type { NameResolver } from './formats/field-names.js';
import { type Format, isRowFormat, type RawDialog, type ReadContext } from './formats/format.js';
import { FORMATS } from './formats/table.js';
import type { Notes } from './notes.js';
import { RecordError, type RecordErrorData, toErrorData } from './record-error.js';
import { parseExactJson } from './records/exact-json.js';
import { groupRows } from './records/group-rows.js';
import type { RawRecord, RecordReader } from './records/raw-record.js';
import type { DialogFile } from './scan-inputs.js';
import type { IngestSettings } from './settings.js';
import { normalizeId } from './side-files.js';
import { getSplitKey } from './split-key.js';

/**
 * A validated dialog before the cross-file steps: split assignment, unique ids and domain
 * filtering.
 */
export interface CheckedDialog extends RawDialog {
  readonly mayHoldChanges: boolean;
  /** The key to hash if the input declares no split. */
  readonly splitKey: string | RecordErrorData;
}

/**
 * The result of parsing one dialog's records. It is JSON-serializable, for transfer between
 * machines.
 */
export type ParseResult = {
  /** The location of the first record, such as `line 12`. */
  readonly place: string;
  /**
   * The parsed records. Set only with `skipInvalid`, which saves the records of rejected dialogs.
   */
  readonly data?: unknown;
} & (
  | { readonly draft: CheckedDialog }
  | { readonly fault: RecordErrorData; readonly id?: string | undefined }
);

export interface ParseFileOptions {
  readonly settings: IngestSettings;
  readonly names: NameResolver;
  readonly notes: Notes;
  /** The JSON text of each dialog's acts, by normalized id. */
  readonly acts: ReadonlyMap<string, string>;
}

export function acceptsActsFile({ format }: DialogFile): boolean {
  const definition: Format = FORMATS[format];
  return !isRowFormat(definition) && definition.takesActs === true;
}

export async function* parseDialogFile(
  dialogFile: DialogFile,
  { settings, names, notes, acts }: ParseFileOptions,
): AsyncGenerator<ParseResult> {
  const { file } = dialogFile;
  const format: Format = FORMATS[dialogFile.format];
  // Published corpora store values as strings, so they skip the check for inexact numbers.
  const readFileRecords: RecordReader = (input) =>
    dialogFile.read(input, format.native ? parseExactJson : undefined);
  const mapDontcare = createDontcareMapper([...(format.dontcare ?? []), ...settings.dontcare]);
  let dialogNumber = 0;
  const context: ReadContext = {
    settings,
    fileName: file.name,
    names,
    notes,
    createDefaultId: () => `${stripExtensions(file.name)}-${dialogNumber}`,
    getActs(id) {
      const json = acceptsActsFile(dialogFile) ? acts.get(normalizeId(id)) : undefined;
      return json && (JSON.parse(json) as unknown);
    },
  };

  function normalizeTurns(rawDialog: RawDialog, mayHoldChanges: boolean): readonly Utterance[] {
    let turns: readonly Utterance[] = checkTurns(rawDialog.turns, notes);
    // A stored corpus declares full states and is read back unchanged.
    if (format.native && !rawDialog.hasFullStates) turns = restoreIntegerLabels(turns, notes);
    if (mayHoldChanges) noteMismatchedSpans(turns, rawDialog.id, notes);
    if (settings.states !== 'changes') return turns;
    if (mayHoldChanges) return accumulateStates(turns);
    notes.add('--states changes is not applied to input that always holds full states.');
    return turns;
  }

  function parseDialog(records: readonly RawRecord[]): ParseResult {
    const first = records[0]!;
    const { location } = first;
    const data = settings.skipInvalid ? getRecordValues(records) : undefined;
    let rawDialog: RawDialog | undefined;
    try {
      rawDialog = readRawDialog(format, records, context);
      const { id, split, domains } = rawDialog;
      const mayHoldChanges =
        format.native === true && !format.hasFullStates && !rawDialog.hasFullStates;
      const turns = mapDontcare(normalizeTurns(rawDialog, mayHoldChanges));
      const splitKey = settings.splitBy ? getSplitKey(first.value, settings.splitBy) : id;
      return {
        place: location,
        data,
        draft: { id, split, domains, turns, mayHoldChanges, splitKey },
      };
    } catch (error) {
      return {
        place: location,
        data,
        fault: toErrorData(error),
        id: rawDialog?.id ?? findRecordId(first),
      };
    }
  }

  for await (const dialogs of groupRecordsByDialog(file, readFileRecords, format, names)) {
    for (const records of dialogs) {
      dialogNumber++;
      yield parseDialog(records);
    }
  }
}

function getRecordValues(records: readonly RawRecord[]): unknown {
  return records.length === 1 ? records[0]!.value : records.map(({ value }) => value);
}

/** Returns the id of an invalid record, if it has an id field. */
function findRecordId({ key, value }: RawRecord): string | undefined {
  if (key !== undefined || !isJsonObject(value)) return key;
  const id = Object.entries(value).find(([name]) =>
    /^(# )?(dialog(ue)?[ _]?)?idx?$/i.test(name),
  )?.[1];
  return typeof id === 'string' || typeof id === 'number' ? String(id) : undefined;
}

/** Yields batches of dialogs, each dialog as its list of records. */
async function* groupRecordsByDialog(
  file: InputFile,
  readFileRecords: RecordReader,
  format: Format,
  names: NameResolver,
): AsyncGenerator<readonly (readonly RawRecord[])[]> {
  if (!isRowFormat(format)) {
    for await (const records of readFileRecords(file)) yield records.map((record) => [record]);
    return;
  }
  const getDialogKey = ({ value, location }: RawRecord): string => {
    try {
      return isJsonObject(value) ? format.getDialogKey(value, names) : location;
    } catch (error) {
      // The row forms a single-row group, so parsing it throws again and reports the error.
      if (error instanceof RecordError) return location;
      throw error;
    }
  };
  for await (const rows of groupRows(file, readFileRecords, getDialogKey)) yield [rows];
}

function readRawDialog(
  format: Format,
  records: readonly RawRecord[],
  context: ReadContext,
): RawDialog {
  if (isRowFormat(format)) return format.read(records, context);
  if (records[0]!.error) throw records[0]!.error;
  return format.read(records[0]!, context);
}
