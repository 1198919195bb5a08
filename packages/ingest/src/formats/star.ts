/**
 * MultiWOZ as preprocessed by DST-STAR: one round per row, with one `domain-slot` column per slot.
 */
import type { SlotName, SlotValue, Utterance } from '@slotflow/core';

import { RecordError } from '../record-error.js';
import { normalizeName } from './field-names.js';
import type { Fields, RowFormat } from './format.js';
import { mapRows, parseFlag, parseTurnNumber, sortByTurn } from './rows.js';
import { ENGLISH_DONTCARE, getCellText, splitAlternatives } from './values.js';

const FIELDS = ['dialogueid', 'turnindex', 'lastturn', 'systemresponse', 'userutterance'];
const UNSET = ['none', ''];

/** The slot values that `true` and `false` encode. */
const BOOLEANS = new Map([
  ['hotel-parking', ['yes', 'no']],
  ['hotel-internet', ['yes', 'no']],
  ['hotel-type', ['hotel', 'guest house']],
]);

interface SlotColumn extends SlotName {
  readonly key: string;
  readonly booleanValues: readonly string[] | undefined;
}

function classifyColumns(keys: string[]): {
  fieldKeys: string[];
  slots: SlotColumn[];
  others: string[];
} {
  const fieldKeys = FIELDS.map((name) => keys.find((key) => normalizeName(key) === name) ?? name);
  const [slots, others]: [SlotColumn[], string[]] = [[], []];
  for (const key of keys.filter((candidate) => !fieldKeys.includes(candidate))) {
    const [name, domain, slot] = /^(\w+)-(.+)$/.exec(key.toLowerCase()) ?? [];
    if (domain && slot) slots.push({ key, domain, slot, booleanValues: BOOLEANS.get(name!) });
    else others.push(key);
  }
  return { fieldKeys, slots, others };
}

export const star: RowFormat = {
  dontcare: ENGLISH_DONTCARE,
  recognises: (sample) =>
    FIELDS.every((name) => Object.keys(sample).map(normalizeName).includes(name)),
  getDialogKey: (row, names) =>
    String(row[names.deriveFromKeys(row, classifyColumns).fieldKeys[0]!] ?? '').trim(),
  read(records, { names, notes }) {
    const { fieldKeys, slots, others } = names.deriveFromKeys(
      records[0]!.value ?? {},
      classifyColumns,
    );
    for (const key of others)
      notes.addListItem('Columns left out, as a slot is named domain-slot', key);
    const rounds = sortByTurn(
      mapRows(records, (row) => {
        const [id, turn, last, system, user] = fieldKeys.map((key) => getCellText(row[key]));
        if (id!.trim() === '') throw new RecordError('the dialog id is blank', 'Fill it in.');
        if (last!.trim() === '')
          throw new RecordError('Last Turn is blank', 'Write True or False.');
        return {
          id: id!.trim(),
          turn: parseTurnNumber(turn!.trim()),
          last: parseFlag('Last Turn', last!.trim()),
          system: system!,
          user: user!,
          state: parseState(row, slots),
        };
      }),
    );
    const end = rounds.at(-1)!;
    // Not an error: the published train split truncates long dialogs.
    if (!end.last) notes.incrementCount('Dialogs that stop before a row marked Last Turn');
    const turns = rounds.flatMap(({ system, user, state }): Utterance[] => [
      ...(system.trim() === '' ? [] : [{ speaker: 'system' as const, text: system }]),
      { speaker: 'user', text: user, state },
    ]);
    return { id: end.id, turns };
  },
};

function parseState(row: Fields, slots: readonly SlotColumn[]): SlotValue[] {
  const state: SlotValue[] = [];
  for (const { key, domain, slot, booleanValues } of slots) {
    const cell = row[key];
    if (cell === 'none') continue;
    const rawValues = splitAlternatives(getCellText(cell).trim(), /\|/, UNSET);
    if (rawValues.length === 0) continue;
    const values = booleanValues
      ? rawValues.map(
          (candidate) =>
            booleanValues[['true', 'false'].indexOf(candidate.toLowerCase())] ?? candidate,
        )
      : rawValues;
    state.push({ domain, slot, values });
  }
  return state;
}
