/** Selects the sheets of a workbook that contain dialogs. Each is read as a separate file. */
import { InputError, quoteText } from '@slotflow/core';

import type { InputFile } from './files/input-file.js';
import type { NameResolver } from './formats/field-names.js';
import type { FormatName } from './formats/table.js';
import type { Notes } from './notes.js';
import { type Content, recogniseSheet, UnrelatedContentError } from './recognise.js';

export async function recogniseWorkbook(
  workbook: InputFile,
  names: NameResolver,
  notes: Notes,
  format: FormatName | undefined,
): Promise<{ file: InputFile; content: Content }[]> {
  const { readSheets } = await import('./records/xlsx.js');
  const sheets = await readSheets(workbook, workbook.workbookSize!);
  const dialogSheets: { file: InputFile; content: Content }[] = [];
  let firstError: InputError | undefined;
  for (const { name, isHidden, rows } of sheets) {
    if (rows.every((cells) => cells.every((cell) => cell === ''))) continue;
    const file =
      sheets.length === 1
        ? workbook
        : {
            ...workbook,
            label: `${workbook.label}, sheet ${quoteText(name)}`,
            name: `${workbook.name}/${name}`,
            size: Math.floor(workbook.size / sheets.length),
          };
    try {
      if (isHidden) notes.addListItem('Hidden sheets skipped', file.name);
      else dialogSheets.push({ file, content: await recogniseSheet(file, rows, names, format) });
    } catch (error) {
      if (!(error instanceof UnrelatedContentError)) throw error;
      firstError ??= error;
      notes.addListItem('Skipped as not dialogs', file.name);
    }
  }
  if (dialogSheets.length > 0) return dialogSheets;
  throw (
    firstError ??
    new InputError({
      file: workbook.label,
      cause: 'the workbook has no visible sheet with content',
      remedy: 'Fill it or remove it.',
    })
  );
}
