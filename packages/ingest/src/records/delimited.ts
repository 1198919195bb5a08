/** Detects the header of CSV and TSV files, and parses their rows into objects of strings. */
import { InputError, LIMITS, quoteText } from '@slotflow/core';

import type { InputFile } from '../files/input-file.js';
import { countLineEnds, readTextChunks } from '../files/text.js';
import { RecordError } from '../record-error.js';
import { hasMergedRows, type KeyColumns } from './merged-rows.js';
import { type Dialect, parseFirstRow, parseRows } from './parse-rows.js';
import { type RawRecord, RECORD_TOO_LARGE } from './raw-record.js';

const DELIMITERS = [',', '\t', ';', '|'];
/** The maximum number of lines searched for a header, which may follow titles and blank rows. */
const MAX_HEADER_SEARCH_LINES = 50;

export interface Header {
  /** The one-based line number. */
  readonly line: number;
  readonly names: readonly string[];
  readonly dialect: Dialect;
}

/** Yields a candidate header for each leading line and delimiter, in line order. */
export function* listCandidateHeaders(text: string): Generator<Header> {
  for (const [index, line] of text.split('\n', MAX_HEADER_SEARCH_LINES).entries()) {
    for (const delimiter of DELIMITERS.filter((candidate) => line.includes(candidate))) {
      // A space after the header's delimiters implies the same in the data rows.
      const dialect = { delimiter, ltrim: line.includes(`${delimiter} `) };
      const names = parseFirstRow(line, dialect)?.map((name) => name.trim());
      if (names) yield { line: index + 1, names, dialect };
    }
  }
}

/** Returns a candidate header for each leading row of a sheet, in row order. */
export function listSheetHeaders(rows: readonly string[][]): Header[] {
  const dialect = { delimiter: '\t', ltrim: false };
  return rows
    .slice(0, MAX_HEADER_SEARCH_LINES)
    .map((cells, index) => ({ line: index + 1, names: cells.map((cell) => cell.trim()), dialect }));
}

export function toSheetRecords(file: InputFile, rows: string[][], header: Header): RawRecord[] {
  rejectDuplicateColumns(file, header, `row ${header.line}`);
  const validator = new RowValidator(header);
  return rows
    .slice(header.line)
    .flatMap(
      (cells, i) => validator.createRecord(cells, `row ${header.line + i + 1}`, false) ?? [],
    );
}

function rejectDuplicateColumns(file: InputFile, { names }: Header, record: string): void {
  const duplicate = names.find((name, i) => name !== '' && names.indexOf(name) < i);
  if (!duplicate) return;
  const cause = `two columns are named ${quoteText(duplicate)}`;
  throw new InputError({ file: file.label, record, cause, remedy: 'Rename one.' });
}

export async function* readDelimitedRows(
  file: InputFile,
  header: Header,
  keyColumns?: KeyColumns,
): AsyncGenerator<RawRecord[]> {
  const createError = (line: number, cause: string, remedy: string): InputError =>
    new InputError({ file: file.label, record: `line ${line}`, cause, remedy });
  rejectDuplicateColumns(file, header, `line ${header.line}`);

  const validator = new RowValidator(header, keyColumns);
  let line = header.line;
  // The text after the last complete row, and its length when an unclosed quote was last found.
  let [pending, attemptedLength] = ['', 0];
  const parsePending = async (length: number): Promise<RawRecord[]> => {
    const text = pending.slice(0, length);
    const { rows, hasUnclosedQuote } = await parseRows(text, header.dialect);
    const firstLine = line;
    const records: RawRecord[] = [];
    const hasQuotes = text.includes('"');
    for (const cells of rows) {
      const lineEnds = hasQuotes ? cells.reduce((sum, cell) => sum + countLineEnds(cell), 0) : 0;
      const record = validator.createRecord(cells, `line ${line}`, lineEnds > 0);
      if (record) records.push(record);
      line += 1 + lineEnds;
    }
    pending = hasUnclosedQuote ? skipLines(pending, line - firstLine) : pending.slice(length);
    attemptedLength = hasUnclosedQuote ? pending.length : 0;
    return records;
  };
  const parseCompleteLines = (): Promise<RawRecord[]> =>
    parsePending(pending.lastIndexOf('\n') + 1);

  let linesToSkip = header.line - 1;
  for await (let text of readTextChunks(file)) {
    for (; linesToSkip > 0 && text.includes('\n'); linesToSkip--) text = skipLines(text, 1);
    if (linesToSkip > 0) continue;
    pending += text;
    // Reparse only after the pending text doubles, so that a long quoted cell takes linear time.
    const shouldParse = text.includes('\n') && pending.length > 2 * attemptedLength;
    if (shouldParse || pending.length > LIMITS.recordSize) yield await parseCompleteLines();
    if (pending.length > LIMITS.recordSize)
      throw createError(line, RECORD_TOO_LARGE.reason, RECORD_TOO_LARGE.remedy);
  }
  yield await parseCompleteLines();
  validator.isUnterminated = true;
  const lastRecords = await parsePending(pending.length);
  if (pending)
    throw createError(line, 'a quote is never closed, or the file is cut off', QUOTING_REMEDY);
  yield lastRecords;
}

function skipLines(text: string, count: number): string {
  let offset = 0;
  for (let i = 0; i < count; i++) offset = text.indexOf('\n', offset) + 1;
  return text.slice(offset);
}

const QUOTING_REMEDY =
  'Put a cell that holds a separator or a quote in quotes, and double its quotes.';

/** Maps cells to columns, and detects rows with shifted or missing cells. */
class RowValidator {
  /** Set before the last row if that row has no line ending. */
  isUnterminated = false;
  private firstRowCellCount: number | undefined;
  private hasSeenShortRow = false;
  private readonly namedColumnCount: number;
  /**
   * The row template. Its copies share one V8 hidden class; rows built key by key would each be a
   * hash table.
   */
  private readonly blankRow: Record<string, string>;
  private isAfterHeader = false;

  constructor(
    private readonly header: Header,
    private readonly keyColumns?: KeyColumns,
  ) {
    this.namedColumnCount = header.names.findLastIndex((name) => name !== '') + 1;
    const blankEntries = header.names.filter(Boolean).map((name) => [name, '']);
    this.blankRow = JSON.parse(JSON.stringify(Object.fromEntries(blankEntries))) as Record<
      string,
      string
    >;
  }

  /** Returns undefined for a blank row and for the header, which concatenated files repeat. */
  createRecord(cells: string[], location: string, spansLines: boolean): RawRecord | undefined {
    const { names } = this.header;
    if (cells.every((cell) => cell.trim() === '')) return undefined;
    if (cells.length > 1 && cells.every((cell, i) => cell.trim() === (names[i] ?? ''))) {
      this.isAfterHeader = this.firstRowCellCount !== undefined;
      return undefined;
    }
    const value = { ...this.blankRow };
    names.forEach((name, i) => {
      if (name !== '' || cells[i]) value[name || `column ${i + 1}`] = cells[i] ?? '';
    });
    const boundary = this.isAfterHeader ? 'header' : undefined;
    this.isAfterHeader = false;
    return {
      location,
      value,
      error: this.validateRow(cells, spansLines),
      hasTextCells: true,
      boundary,
    };
  }

  private validateRow(cells: string[], spansLines: boolean): RecordError | undefined {
    const columnCount = this.header.names.length;
    const formatCounts = (): string =>
      `the row has ${cells.length} cells and the header ${this.namedColumnCount}`;
    const { header, keyColumns } = this;
    if (spansLines && keyColumns && hasMergedRows(cells, columnCount, header.dialect, keyColumns)) {
      return new RecordError(
        'an unclosed quote merges the following rows into one cell',
        QUOTING_REMEDY,
      );
    }
    const expectedCellCount = (this.firstRowCellCount ??= cells.length);
    if (cells.length < this.namedColumnCount) {
      if (this.isUnterminated && !this.hasSeenShortRow) {
        return new RecordError(`the file is cut off: ${formatCounts()}`, 'Copy the file again.');
      }
      this.hasSeenShortRow = true;
    }
    // Extra blank cells are accepted only if every row has them.
    const isShifted =
      cells.length > columnCount && cells.slice(columnCount).some((cell) => cell.trim() !== '');
    if (isShifted || (cells.length > columnCount && cells.length !== expectedCellCount)) {
      return new RecordError(formatCounts(), QUOTING_REMEDY);
    }
    if (expectedCellCount > columnCount && cells.length === columnCount) {
      return new RecordError(
        `the first row has ${expectedCellCount} cells and this one ${columnCount}`,
        QUOTING_REMEDY,
      );
    }
    return undefined;
  }
}
