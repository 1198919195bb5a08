/** Reads the sheets of an xlsx workbook as rows of strings. */
import { InputError, quoteText } from '@slotflow/core';
import { type CellValue, readXlsx, type Sheet } from 'hucre/xlsx';
import { format, getFormatDateInfo, isDateFormat } from 'numfmt';

import { createCorruptFileError, type InputFile, readIntoMemory } from '../files/input-file.js';
import { formatTimestamp, NANOSECONDS_PER } from './typed-values.js';

export interface SheetText {
  readonly name: string;
  readonly isHidden: boolean;
  readonly rows: string[][];
}

/** The serial number of 1970-01-01 in each date system. */
const UNIX_EPOCH_SERIAL = { 1900: 25_569, 1904: 24_107 };
const MILLISECONDS_PER_DAY = 86_400_000;

export async function readSheets(file: InputFile, maxUnpackedBytes: number): Promise<SheetText[]> {
  try {
    const { sheets, dateSystem } = await readXlsx(await readIntoMemory(file), {
      dates: 'serial',
      readStyles: true,
      maxDecompressedBytes: maxUnpackedBytes,
    });
    const epochSerial = UNIX_EPOCH_SERIAL[dateSystem === '1904' ? 1904 : 1900];
    return sheets.map((sheet) => ({
      name: sheet.name,
      isHidden: Boolean(sheet.hidden || sheet.veryHidden),
      rows: formatRows(file, sheet, epochSerial),
    }));
  } catch (error) {
    throw createCorruptFileError(file.label, 'the workbook cannot be read', error);
  }
}

function formatRows(file: InputFile, sheet: Sheet, epochSerial: number): string[][] {
  const rows = sheet.rows.map((values, row) =>
    values.map((value, column) => {
      const cell = sheet.cells?.get(`${row},${column}`);
      if (value !== null || !cell?.formula || cell.formulaResult !== undefined)
        return formatCell(value, cell?.style?.numFmt, epochSerial);
      throw new InputError({
        file: file.label,
        record: `sheet ${quoteText(sheet.name)}, row ${row + 1}`,
        cause: `the formula in column ${column + 1} has no stored result`,
        remedy: 'Open the workbook in a spreadsheet program and save it.',
      });
    }),
  );
  // A vertically merged cell, such as a dialog id, applies to each of its rows.
  for (const { startRow, endRow, startCol } of sheet.merges ?? []) {
    for (const cells of rows.slice(startRow + 1, endRow + 1))
      if (startCol < cells.length) cells[startCol] = rows[startRow]![startCol]!;
  }
  return rows;
}

/**
 * Returns the displayed text of `value`, except that a date is ISO 8601 and a number is not
 * rounded.
 */
function formatCell(value: CellValue, pattern: string | undefined, epochSerial: number): string {
  const formatMilliseconds = (milliseconds: number): string =>
    formatTimestamp(BigInt(Math.round(milliseconds)) * NANOSECONDS_PER.MILLISECOND);
  if (value instanceof Date) return formatMilliseconds(value.getTime());
  if (typeof value !== 'number') return String(value ?? '').replace(/\r\n?/g, '\n');
  // Spreadsheets display 15 significant digits, which hides the binary rounding error.
  const plainText = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (!pattern || /^general$|e[+-]/i.test(pattern)) return plainText;
  const displayedText = format(pattern, value, { throws: false, nbsp: false }).trim();
  if (isDateFormat(pattern)) {
    const { year, month, day } = getFormatDateInfo(pattern);
    const hasDate = year || month || day || (value >= 1 && !/\[[hms]+\]/i.test(pattern));
    return hasDate
      ? formatMilliseconds((value - epochSerial) * MILLISECONDS_PER_DAY)
      : displayedText;
  }
  const getDigits = (text: string): string => text.replace(/\D/g, '').replace(/^0+|0+$/g, '');
  return getDigits(displayedText) === getDigits(plainText) ? displayedText : plainText;
}
