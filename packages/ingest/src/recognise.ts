/** Detects the format of a file from its first records. */
import { InputError, isJsonObject, quoteText } from '@slotflow/core';

import { parsePartition } from './files/datasets.js';
import { ARROW_MAGIC, type InputFile, readHead, startsWithMagic } from './files/input-file.js';
import { countLineEnds, ENCODING_REMEDY, readLeadingText } from './files/text.js';
import { type Field, type NameResolver, normalizeName } from './formats/field-names.js';
import { type Fields, type Format, isRowFormat } from './formats/format.js';
import { isActsEntry } from './formats/multiwoz-acts.js';
import { ROW_FIELDS } from './formats/native-rows.js';
import { FORMAT_NAMES, type FormatName, FORMATS } from './formats/table.js';
import { formatList } from './notes.js';
import { RecordError } from './record-error.js';
import type { Header } from './records/delimited.js';
import { readJsonLines } from './records/json-lines.js';
import { readJsonArray, streamJson } from './records/json-stream.js';
import type { RawRecord, RecordReader } from './records/raw-record.js';

export type Content =
  | {
      kind: 'dialogs';
      format: FormatName;
      read: RecordReader;
      linesAbove?: number;
      columns?: string;
    }
  | { kind: 'acts'; read: RecordReader };

/** Several records are sampled, so that a few invalid leading records do not prevent detection. */
const MAX_SAMPLE_RECORDS = 20;
const HEAD_CHARACTERS = 32_768;

const KNOWN_FORMATS_REMEDY = `The formats are ${FORMAT_NAMES.join(', ')}; the setting ingest.columns maps other names, or paths such as author.type, to the native ones.`;

/** A key, at any depth, that suggests a conversation in an unknown format. */
const DIALOG_KEY =
  /speaker|role|author|sender|text|utterance|content|body|message|turn|dialog|conversation|chat|user|question|prompt/i;

/** The magic bytes of common file types that must be unpacked or downloaded first. */
const UNREADABLE_TYPES: [magic: RegExp, description: string, remedy: string][] = [
  [/^PK\p{Cc}{2}/u, 'a zip archive inside another archive', 'Unpack the outer one.'],
  [/^.{257}ustar/s, 'a tar archive', 'Unpack it and name the directory.'],
  [
    /^(BZh\d1AY|\xfd7zXZ|\(\xb5\/\xfd|7z\xbc\xaf|Rar!)/,
    'compressed with neither gzip nor zip',
    'Unpack it first.',
  ],
  [
    /^\xd0\xcf.\xe0/s,
    'an xls file, an encrypted workbook or another office document',
    'Save it as xlsx without a password, or as "CSV UTF-8".',
  ],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer and not the data', 'Run `git lfs pull`.'],
  [/^\s*<(!doctype html|html)/i, 'a web page', 'Download the raw file.'],
];

/** Detects the content of `file`. Throws an InputError with the reason if it is unreadable. */
export function recogniseFile(
  file: InputFile,
  names: NameResolver,
  requiredFormat?: FormatName,
): Promise<Content> {
  const recogniser = new Recogniser(file, names, requiredFormat);
  return recogniser.convertErrors(recogniser.detectContent());
}

/** Like `recogniseFile`, for the parsed `rows` of a sheet. */
export function recogniseSheet(
  file: InputFile,
  rows: string[][],
  names: NameResolver,
  requiredFormat?: FormatName,
): Promise<Content> {
  const recogniser = new Recogniser(file, names, requiredFormat);
  return recogniser.convertErrors(recogniser.recogniseRows(rows));
}

class Recogniser {
  /** The error of each failed detection attempt, most likely format first. */
  private readonly failures: InputError[] = [];

  constructor(
    private readonly file: InputFile,
    private readonly names: NameResolver,
    private readonly requiredFormat: FormatName | undefined,
  ) {}

  createError(cause: string, remedy: string, record?: string): InputError {
    return new InputError({ file: this.file.label, record, cause, remedy });
  }

  /** Converts a RecordError to an InputError that names the file. */
  convertErrors(content: Promise<Content>): Promise<Content> {
    return content.catch((error: unknown) => {
      throw error instanceof RecordError
        ? this.createError(error.reason, error.remedy, error.location)
        : error;
    });
  }

  private createEmptyFileError(cause: string): InputError {
    return new EmptyFileError({ file: this.file.label, cause, remedy: 'Fill it or remove it.' });
  }

  async detectContent(): Promise<Content> {
    const head = await readHead(this.file, 512);
    for (const [magic, description, remedy] of UNREADABLE_TYPES) {
      if (magic.test(head.toString('latin1', 0, 512)))
        throw this.createError(`it is ${description}`, remedy);
    }
    let found: Content | undefined;
    if (startsWithMagic(head, 'PAR1')) {
      found = await this.recogniseRecords((await import('./records/parquet.js')).readParquetRows);
    } else if (startsWithMagic(head, ARROW_MAGIC)) {
      found = await this.recogniseRecords((await import('./records/arrow.js')).readArrowFileRows);
    } else if (startsWithMagic(head, '\xff\xff\xff\xff')) {
      found = await this.recogniseRecords((await import('./records/arrow.js')).readArrowStreamRows);
    } else found = await this.recogniseText();
    if (found) return found;
    throw (
      this.failures[0] ?? this.createError('its format is not recognised', KNOWN_FORMATS_REMEDY)
    );
  }

  private async recogniseText(): Promise<Content | undefined> {
    const { text, isComplete } = await readLeadingText(this.file, HEAD_CHARACTERS);
    const start = text.trimStart();
    if (isComplete && start === '') throw this.createEmptyFileError('the file is empty');
    if (/^.{0,8}\0/s.test(text)) {
      throw this.createError(
        'it is binary, or text that is not UTF-8',
        `${ENCODING_REMEDY} ${KNOWN_FORMATS_REMEDY}`,
      );
    }
    if (start.startsWith('[')) {
      const streamArrayRecords: RecordReader = (file) => streamJson(file, 'array');
      return (
        (await this.recogniseRecords(streamArrayRecords, readJsonArray)) ??
        this.recogniseTable(text)
      );
    }
    if (!start.startsWith('{')) {
      const found =
        (await this.recogniseTable(text)) ?? (await this.recogniseRecords(readJsonLines));
      const jsonOffset = text.search(/^[[{]\s*([[{]\s*)?"/m);
      if (found || jsonOffset < 0) return found;
      const location = `line ${countLineEnds(text.slice(0, jsonOffset)) + 1}`;
      throw this.createError('text such as a comment precedes the JSON', 'Remove it.', location);
    }

    const lines = await this.recogniseRecords(readJsonLines);
    if (lines) return lines;
    // Per-line errors are misleading if the JSON is multi-line or entirely on one line.
    const isLines = /^[^\n]*[^\s{[,][ \t]*\n\s*\{/.test(start);
    if (!isLines) this.failures.length = 0;
    return (
      (await this.recogniseKeyed()) ??
      this.recogniseRecords((file, parseJson) => streamJson(file, 'sequence', parseJson))
    );
  }

  /** Detects the format from the first records of `readSample`. `read` must yield the same records. */
  private async recogniseRecords(
    readSample: RecordReader,
    readFileRecords = readSample,
  ): Promise<Content | undefined> {
    let first: RawRecord | undefined;
    let count = 0;
    try {
      search: for await (const records of readSample(this.file)) {
        for (const record of records) {
          const format = this.detectFormat(
            record.value,
            record.location,
            (candidate) => !isKeyed(candidate),
          );
          if (format) return { kind: 'dialogs', format, read: readFileRecords };
          first ??= record;
          if (++count === MAX_SAMPLE_RECORDS) break search;
        }
      }
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof WrongFormatError) throw error;
      this.failures.push(error);
      return undefined;
    }
    this.failures.push(this.createUnrecognisedError(first));
    return undefined;
  }

  private async recogniseKeyed(): Promise<Content | undefined> {
    const readFileRecords: RecordReader = (file) => streamJson(file, 'keyed');
    let member: RawRecord | undefined;
    try {
      for await (const records of readFileRecords(this.file)) if ((member = records[0])) break;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    if (!member) return undefined;
    const { key, value, location } = member;
    const format = this.detectFormat(value, location, isKeyed);
    if (format) return { kind: 'dialogs', format, read: readFileRecords };
    if (isActsEntry(value)) return { kind: 'acts', read: readFileRecords };
    if (isListOfStates(value)) {
      throw this.createError(
        'it holds states by dialog id, as predictions do, and no utterances',
        'Give it to `slotflow score` as --pred or --gold; to ingest, name the dialogs themselves.',
      );
    }
    if (
      Array.isArray(value) &&
      this.detectFormat(value[0], location, (candidate) => !isKeyed(candidate))
    ) {
      throw this.createError(
        `its dialogs are wrapped in an object, under ${quoteText(key!)}`,
        'Save that list as the top-level value, or write one dialog per line.',
      );
    }
    return undefined;
  }

  private async recogniseTable(text: string): Promise<Content | undefined> {
    const { readDelimitedRows, listCandidateHeaders } = await import('./records/delimited.js');
    const found = this.findHeader(listCandidateHeaders(text), 'line');
    if (!found) return undefined;
    const { format, header, fields } = found;
    const keyColumns = {
      idIndex: header.names.indexOf(fields.dialog_id!),
      speakerIndex: header.names.indexOf(fields.speaker!),
      isSpeaker: (name: string) => this.names.isSpeaker(name),
    };
    const readFileRecords: RecordReader = (file) => readDelimitedRows(file, header, keyColumns);
    return describeTable(format, readFileRecords, header);
  }

  async recogniseRows(rows: string[][]): Promise<Content> {
    const { listSheetHeaders, toSheetRecords } = await import('./records/delimited.js');
    const found = this.findHeader(listSheetHeaders(rows), 'row');
    if (!found) throw this.failures[0]!;
    const { format, header } = found;
    const readFileRecords: RecordReader = async function* (file) {
      yield toSheetRecords(file, rows, header);
    };
    return describeTable(format, readFileRecords, header);
  }

  private findHeader(
    headers: Iterable<Header>,
    unit: 'line' | 'row',
  ): { format: FormatName; header: Header; fields: Partial<Record<Field, string>> } | undefined {
    let nearest: { knownFieldCount: number; sample: Fields; location: string } | undefined;
    for (const header of headers) {
      const location = `${unit} ${header.line}`;
      const sample = Object.fromEntries(header.names.filter(Boolean).map((name) => [name, '']));
      const format = this.detectFormat(sample, location, isRowFormat);
      const { fields } = this.names.getLayout(sample, ROW_FIELDS);
      if (format) return { format, header, fields };
      const knownFieldCount = Object.keys(fields).length;
      if (knownFieldCount > (nearest?.knownFieldCount ?? -1))
        nearest = { knownFieldCount, sample, location };
    }
    if (!nearest) {
      this.failures.push(
        this.createError('it is neither JSON nor a table with a header', KNOWN_FORMATS_REMEDY),
      );
      return undefined;
    }
    const error = this.createMissingColumnsError(nearest.sample, nearest.location);
    const isUnrelated = unit === 'row' && nearest.knownFieldCount < 2;
    this.failures.push(isUnrelated ? new UnrelatedContentError(error.problem) : error);
    return undefined;
  }

  private detectFormat(
    value: unknown,
    location: string,
    isCandidate: (format: Format) => boolean,
  ): FormatName | undefined {
    if (!isJsonObject(value)) return undefined;
    const sample = this.names.resolvePaths({ ...parsePartition(this.file.name), ...value });
    const matches = FORMAT_NAMES.filter((name) => {
      try {
        return isCandidate(FORMATS[name]) && FORMATS[name].recognises(sample, this.names);
      } catch (error) {
        throw error instanceof RecordError
          ? new RecordError(error.reason, error.remedy, location)
          : error;
      }
    });
    if (!this.requiredFormat || matches.length === 0) return matches[0];
    if (matches.includes(this.requiredFormat)) return this.requiredFormat;
    throw new WrongFormatError({
      file: this.file.label,
      record: location,
      cause: `its format is ${matches[0]}, not ${this.requiredFormat}`,
      remedy: 'Leave out --format, or correct it.',
    });
  }

  private createUnrecognisedError(record: RawRecord | undefined): InputError {
    if (!record) return this.createEmptyFileError('it holds no records');
    const { error: recordError, location, value } = record;
    if (recordError) return this.createError(recordError.reason, recordError.remedy, location);
    if (!isJsonObject(value))
      return this.createError('the record is not a JSON object', KNOWN_FORMATS_REMEDY, location);
    if (this.names.getLayout(value, ROW_FIELDS).fields.speaker)
      return this.createMissingColumnsError(value, location);
    const keys = formatList(Object.keys(value).map(quoteText)) || 'none';
    const error = this.createError(
      `its format is not recognised (keys: ${keys})`,
      KNOWN_FORMATS_REMEDY,
      location,
    );
    return hasDialogKey(value) ? error : new UnrelatedContentError(error.problem);
  }

  private createMissingColumnsError(row: Fields, location: string): InputError {
    const { fields } = this.names.getLayout(row, ROW_FIELDS);
    const missing = (['dialog_id', 'speaker', 'text'] as const).filter((field) => !fields[field]);
    return this.createError(
      `its format is not recognised: the columns ${formatList(Object.keys(row).map(quoteText))} lack ${missing.join(', ') || 'dialog_id'}`,
      'A table needs a header with dialog_id, speaker and text; the setting ingest.columns maps other names to these, or two text columns to user_text and system_text.',
      location,
    );
  }
}

/** The file contains dialogs, but not in the format that the `format` setting requires. */
export class WrongFormatError extends InputError {}

/** The file is well-formed and has no records. */
export class EmptyFileError extends InputError {}

/** The file is well-formed, and its keys or columns show that it holds data other than dialogs. */
export class UnrelatedContentError extends InputError {}

function describeTable(format: FormatName, readFileRecords: RecordReader, header: Header): Content {
  const columns = header.names.map(normalizeName).filter(Boolean).sort().join();
  return { kind: 'dialogs', format, read: readFileRecords, linesAbove: header.line - 1, columns };
}

function hasDialogKey(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, child]) => DIALOG_KEY.test(key) || hasDialogKey(child));
}

function isKeyed(format: Format): boolean {
  return !isRowFormat(format) && format.keyed === true;
}

/** Whether `value` is an array of `{state}` rounds or of `{domain: {slot: value}}` trees. */
function isListOfStates(value: unknown): boolean {
  const isRound = (round: unknown): boolean =>
    isJsonObject(round) &&
    !('speaker' in round || 'role' in round) &&
    ('state' in round || Object.values(round).every(isJsonObject));
  return Array.isArray(value) && value.length > 0 && value.every(isRound);
}
