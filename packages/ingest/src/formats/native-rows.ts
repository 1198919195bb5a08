/** One utterance per row: `dialog_id, speaker, text`, then a `domain.slot` column for each slot. */
import {
  formatSlotLabel,
  quoteText,
  type SlotValue,
  type Speaker,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';

import { type Notes } from '../notes.js';
import { RecordError } from '../record-error.js';
import { parseExactJson } from '../records/exact-json.js';
import type { RawRecord } from '../records/raw-record.js';
import { IGNORE, type Layout, normalizeName } from './field-names.js';
import type { Fields, ReadContext, RowFormat } from './format.js';
import { parseState } from './native.js';
import { isNullMarker, rejectAmbiguousMarkers } from './null-markers.js';
import { mapRows, parseFlag, parseTurnNumber, rejectResumedDialog, sortByTurn } from './rows.js';
import { sortByTimestamp } from './timestamps.js';
import { getCellText, getTimestampText } from './values.js';

export const ROW_FIELDS = [
  'dialog_id',
  'speaker',
  'text',
  'user_text',
  'system_text',
  'split',
  'turn',
  'timestamp',
  'labelled',
  'state',
] as const;
type RowField = (typeof ROW_FIELDS)[number];

interface Row {
  /** Undefined for a speaker that the settings ignore. */
  readonly speaker: Speaker | undefined;
  readonly text: string;
  /** The system's reply, in a table with one exchange per row. */
  readonly reply: string;
  readonly state: SlotValue[];
  readonly id: string;
  readonly split: string;
  readonly turn: number | undefined;
  readonly timestamp: string;
  readonly labelled: boolean | undefined;
}

type UtteranceRow = Row & { readonly speaker: Speaker; readonly location: string };

export const nativeRows: RowFormat = {
  native: true,
  recognises(sample, names) {
    const layout = names.getLayout(sample, ROW_FIELDS);
    const { fields, others, slots } = layout;
    if (!fields.dialog_id || !(isExchange(layout) || (fields.speaker && fields.text))) return false;
    // If there is a timestamp or an unknown column, `id` may identify messages instead of dialogs.
    const bareId = normalizeName(fields.dialog_id) === 'id' && !names.mapsColumn(fields.dialog_id);
    return !bareId || (others.length === slots.length && !fields.timestamp);
  },
  getDialogKey(rawRow, names) {
    const row = names.resolvePaths(rawRow);
    const { fields } = names.getLayout(row, ROW_FIELDS);
    const getCell = (key?: string): string => String((key && row[key]) ?? '').trim();
    return `${getCell(fields.split).toLowerCase()}\t${getCell(fields.dialog_id)}`;
  },
  read(records, context) {
    const { settings, names, notes } = context;
    const hasTextCells = records[0]!.hasTextCells === true;
    const parsedRows = mapRows(records, (row) =>
      readRow(names.resolvePaths(row), hasTextCells, context),
    );
    const utteranceRows = parsedRows.filter(
      (row): row is UtteranceRow => row.speaker !== undefined,
    );
    const rows = orderRows(utteranceRows, records, notes);
    if (hasTextCells && !settings.nullValues) rejectAmbiguousMarkers(rows);
    if (settings.states !== 'changes') noteClearedStates(rows, context);
    const dialogLabelled = rows.some((row) => row.labelled ?? row.state.length > 0);
    const turns: Utterance[] = [];
    for (const { speaker, text, reply, state, labelled = dialogLabelled } of rows) {
      if (!labelled && state.length > 0)
        notes.incrementCount('States left out as `labelled` is false');
      turns.push({ speaker, text, state: speaker === 'user' && labelled ? state : undefined });
      if (reply !== '') turns.push({ speaker: 'system', text: reply, state: undefined });
    }
    return { id: parsedRows[0]!.id, split: parsedRows[0]!.split, turns };
  },
};

function isExchange({ fields }: Layout<RowField>): boolean {
  return fields.user_text !== undefined && !(fields.speaker && fields.text);
}

/** Sorts `rows` by turn number, or else by timestamp, or else returns them in file order. */
function orderRows(
  rows: UtteranceRow[],
  records: readonly RawRecord[],
  notes: Notes,
): UtteranceRow[] {
  if (rows.every((row) => row.turn !== undefined)) return sortByTurn(rows, (row) => row.speaker);
  const sorted = sortByTimestamp(rows, (row) => row.timestamp, notes);
  // The part files of one dataset have a common id space. Concatenated exports may not.
  rejectResumedDialog(records, sorted ? ['header'] : ['header', 'part']);
  return sorted ?? rows;
}

function noteClearedStates(rows: readonly UtteranceRow[], { notes, fileName }: ReadContext): void {
  let hasValues = false;
  for (const { speaker, state, labelled, location } of rows) {
    if (speaker !== 'user' || labelled === false) continue;
    if (hasValues && state.length === 0 && labelled === undefined) {
      notes.incrementCount(
        'User rows whose blank slot cells clear the entire state (repeat the values, or set `labelled` to false)',
        1,
        `${fileName}, ${location}`,
      );
    }
    hasValues = state.length > 0;
  }
}

function readRow(row: Fields, hasTextCells: boolean, { settings, names, notes }: ReadContext): Row {
  const layout = names.getLayout(row, ROW_FIELDS);
  noteColumns(layout, notes);
  const getRawCell = (field: RowField): unknown =>
    layout.fields[field] && row[layout.fields[field]];
  const getCell = (field: RowField): string => getCellText(getRawCell(field)).trim();
  const isNull = (text: string, canHoldValue: boolean): boolean =>
    text === '' ||
    settings.nullValues?.includes(text) === true ||
    (hasTextCells && isNullMarker(text, canHoldValue));
  const getOptionalCell = (field: RowField): string => {
    const text = getCell(field);
    return isNull(text, false) ? '' : text;
  };
  const getText = (field: RowField): string => {
    const text = getCellText(getRawCell(field));
    return hasTextCells && text === '\\N' ? '' : text;
  };
  const id = getCell('dialog_id');
  if (id === '' || (hasTextCells && isNullMarker(id, true))) {
    throw new RecordError('the dialog id is blank', 'Fill it in on every row of the dialog.');
  }

  let speaker: Speaker | undefined = 'user';
  let text: string;
  let reply = '';
  if (isExchange(layout)) {
    text = getText('user_text');
    if (getOptionalCell('system_text') !== '') reply = getText('system_text');
    if (text.trim() === '' && reply !== '') [speaker, text, reply] = ['system', reply, ''];
  } else {
    if (!layout.fields.text) throw new RecordError('the row has no text', 'Add it.');
    speaker = names.resolveSpeaker(getCell('speaker'), notes);
    text = getText('text');
  }

  const stateValue =
    typeof getRawCell('state') === 'string' ? getOptionalCell('state') : getRawCell('state');
  const tree = parseState(parseStateCell(stateValue), settings.defaultDomain);
  const state = [...(tree ?? [])];
  for (const { key, domain, slot } of layout.slots) {
    const cellValue = row[key];
    if (cellValue === '') continue;
    const texts = Array.isArray(cellValue)
      ? cellValue.map((value) => getCellText(value).trim())
      : [getCellText(cellValue).trim()];
    const values = texts.filter((value) => !isNull(value, speaker === 'user'));
    if (values.length > 0) state.push({ domain, slot, values });
  }
  if (speaker === 'system' && state[0]) {
    throw new RecordError(
      `a system turn has a state (${formatSlotLabel(state[0])} is ${quoteText(state[0].values[0]!)})`,
      `Put states on user rows only. If the column is not a slot, map it to ${IGNORE} in the setting ingest.columns.`,
    );
  }
  const labelledByTree = layout.fields.state && layout.slots.length === 0 ? !!tree : undefined;
  return {
    id,
    split: layout.fields.split ? getOptionalCell('split') : '',
    turn: layout.fields.turn ? parseTurnNumber(getCell('turn')) : undefined,
    timestamp: layout.fields.timestamp ? getTimestampText(getRawCell('timestamp')) : '',
    labelled:
      parseFlag('labelled', layout.fields.labelled ? getOptionalCell('labelled') : '') ??
      labelledByTree,
    speaker,
    text,
    reply,
    state,
  };
}

/** Parses a `state` cell, which contains the full state tree, as JSON if it is a string. */
function parseStateCell(cell: unknown): unknown {
  if (typeof cell !== 'string') return cell;
  try {
    return cell.trim() === '' ? undefined : parseExactJson(cell);
  } catch {
    throw new RecordError(
      `the state ${quoteText(cell)} is not JSON`,
      `Write {"domain": {"slot": "value"}}, or map the column to a domain.slot or ${IGNORE} in the setting ingest.columns.`,
    );
  }
}

const notedLayouts = new WeakSet<Layout<RowField>>();

function noteColumns(layout: Layout<RowField>, notes: Notes): void {
  if (notedLayouts.has(layout)) return;
  const seen = new Set<string>();
  for (const slot of layout.slots) {
    const label = formatSlotLabel(slot);
    if (seen.size === seen.add(toSlotKey(slot)).size) {
      throw new RecordError(`two columns hold the slot ${label}`, 'Rename or remove one.');
    }
    notes.addListItem(
      'Columns read as slots',
      label === slot.key ? label : `${slot.key} as ${label}`,
    );
  }
  for (const key of layout.others) {
    if (layout.slots.some((slot) => slot.key === key)) continue;
    notes.addListItem(
      'Columns left out (name a slot column domain.slot, or list it in the setting ingest.slots)',
      key,
    );
  }
  notedLayouts.add(layout);
}
