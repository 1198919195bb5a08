/**
 * Parses delimited text into cells. d3-dsv is several times as fast as csv-parse, but requires
 * well-formed quoting.
 */
import { type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { dsvFormat } from 'd3-dsv';

export interface Dialect {
  readonly delimiter: string;
  /** Whether spaces at the start of a cell are dropped. */
  readonly ltrim: boolean;
}

export interface ParsedRows {
  /** The rows before any unclosed quote. */
  readonly rows: string[][];
  readonly hasUnclosedQuote: boolean;
}

const LENIENT_OPTIONS: Options = {
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
};

/** Returns the cells of `line`, or undefined if it has an unclosed quote. */
export function parseFirstRow(line: string, dialect: Dialect): string[] | undefined {
  try {
    return parse(line, { ...LENIENT_OPTIONS, ...dialect })[0];
  } catch {
    return undefined;
  }
}

export async function parseRows(text: string, dialect: Dialect): Promise<ParsedRows> {
  // d3-dsv returns no row for a single newline.
  if (dialect.ltrim || text === '\n' || !hasRegularQuotes(text, dialect.delimiter)) {
    return new RowParser({ ...LENIENT_OPTIONS, ...dialect }).parseText(text);
  }
  return { rows: dsvFormat(dialect.delimiter).parseRows(text), hasUnclosedQuote: false };
}

/** Whether every quote in `text` encloses an entire cell or is escaped by doubling. */
function hasRegularQuotes(text: string, delimiter: string): boolean {
  const cellCharacter = `[^${delimiter}\\n]`;
  const quotedCell = new RegExp(
    `"(?<!${cellCharacter}")[^"]*(?:""[^"]*){0,1000}"(?!${cellCharacter})`,
    'y',
  );
  for (let index = text.indexOf('"'); index >= 0; index = text.indexOf('"', quotedCell.lastIndex)) {
    quotedCell.lastIndex = index;
    if (!quotedCell.test(text)) return false;
  }
  return true;
}

/** Collects rows during parsing, because a stream would discard the rows before an error. */
class RowParser extends Parser {
  private readonly rows: string[][] = [];

  async parseText(text: string): Promise<ParsedRows> {
    const error = await new Promise((resolve) =>
      this.on('error', resolve).end(text, resolve as () => void),
    );
    return { rows: this.rows, hasUnclosedQuote: Boolean(error) };
  }

  override push(row: string[] | null): boolean {
    if (row) this.rows.push(row);
    return true;
  }
}
