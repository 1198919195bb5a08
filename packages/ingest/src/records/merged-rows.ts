/** Distinguishes a multi-line cell from the rows that an unclosed quote has merged into one cell. */
import type { Dialect } from './parse-rows.js';

/** The columns that identify the start of a row. An absent column has the index -1. */
export interface KeyColumns {
  readonly idIndex: number;
  readonly speakerIndex: number;
  isSpeaker(name: string): boolean;
}

export function hasMergedRows(
  cells: readonly string[],
  columnCount: number,
  { delimiter, ltrim }: Dialect,
  keyColumns: KeyColumns,
): boolean {
  const { idIndex, speakerIndex } = keyColumns;
  // Prose has a space after each comma, whereas a data row has one only if the header does.
  const isField = (field: string | undefined): field is string =>
    field !== undefined && (ltrim || !field.startsWith(' '));
  const unquoteField = (field: string): string => field.trim().replace(/^"(.*)"$/, '$1');
  const hasSpeaker = (fields: readonly string[]): boolean => {
    const field = fields[speakerIndex];
    if (!isField(field) || field === '') return false;
    return field === cells[speakerIndex] || keyColumns.isSpeaker(unquoteField(field));
  };
  const hasSameId = (fields: readonly string[]): boolean =>
    Boolean(cells[idIndex]) &&
    isField(fields[idIndex + 1]) &&
    unquoteField(fields[idIndex]!) === cells[idIndex];

  return cells.some((cell, column) => {
    if (!cell.includes('\n')) return false;
    const [firstLine, ...otherLines] = cell.split('\n').map((line) => line.split(delimiter));
    const firstRow = [...cells.slice(0, column), ...firstLine!];
    if (speakerIndex > column && hasSpeaker(firstRow)) return true;
    const candidates = otherLines.filter((fields) => fields.length > Math.max(column, 1));
    if (candidates.some((fields) => hasSpeaker(fields) || hasSameId(fields))) return true;
    // Fallback without key columns: ignoring quotes, the row splits into rows of `columnCount`
    // fields.
    const lastRow = [...otherLines.at(-1)!, ...cells.slice(column + 1)];
    return (
      column > 0 &&
      [firstRow, ...otherLines.slice(0, -1), lastRow].every(
        (fields) => fields.length === columnCount && fields.every(isField),
      )
    );
  });
}
