import type { Utterance } from '@slotflow/core';

import type { Notes } from '../notes.js';
import type { RawRecord } from '../records/raw-record.js';
import type { NameResolver } from './field-names.js';

export type Fields = Record<string, unknown>;

/**
 * A dialog as parsed from its file, before split assignment, domain filtering and id deduplication.
 */
export interface RawDialog {
  readonly id: string;
  /** The split name as written in the record. */
  readonly split?: string | null | undefined;
  readonly turns: readonly Utterance[];
  /** The domains that the record declares, whether or not it sets a slot in them. */
  readonly domains?: readonly string[] | undefined;
  /** True if a native record declares full states. */
  readonly hasFullStates?: boolean;
}

/** The ingest settings that formats read. */
interface FormatSettings {
  readonly defaultDomain: string;
  readonly nullValues?: readonly string[] | undefined;
  readonly states?: 'full' | 'changes' | undefined;
}

export interface ReadContext {
  readonly settings: FormatSettings;
  /** The relative name of the file, for notes. */
  readonly fileName: string;
  readonly names: NameResolver;
  readonly notes: Notes;
  /** Returns an id built from the file name and the record number. */
  createDefaultId(): string;
  /** Returns the entry for `id` in the accompanying acts file, if any. */
  getActs(id: string): unknown;
}

interface FormatBase {
  recognises(sample: Fields, names: NameResolver): boolean;
  /**
   * Whether users write this format themselves, so that it may contain changes instead of full
   * states.
   */
  readonly native?: boolean;
  /** True for a native format whose states are computed and therefore always full. */
  readonly hasFullStates?: boolean;
  /** The format's spellings of `dontcare`. */
  readonly dontcare?: readonly string[];
}

/** A format with one dialog per record. `read` throws a RecordError for an invalid record. */
export interface DialogFormat extends FormatBase {
  /** Whether the file is one object keyed by dialog id. */
  readonly keyed?: boolean;
  /** Whether the format supports a separate acts file. */
  readonly takesActs?: boolean;
  read(record: RawRecord, context: ReadContext): RawDialog;
}

/** A format with several rows per dialog. */
export interface RowFormat extends FormatBase {
  /** Returns a key that is equal for all rows of one dialog. */
  getDialogKey(row: Fields, names: NameResolver): string;
  read(rows: readonly RawRecord[], context: ReadContext): RawDialog;
}

export type Format = DialogFormat | RowFormat;

export function isRowFormat(format: Format): format is RowFormat {
  return 'getDialogKey' in format;
}

/** Whether `value` is an array whose first item has one of `keys`. */
export function firstHas(value: unknown, ...keys: string[]): boolean {
  const first: unknown = Array.isArray(value) ? value[0] : undefined;
  return typeof first === 'object' && first !== null && keys.some((key) => key in first);
}
