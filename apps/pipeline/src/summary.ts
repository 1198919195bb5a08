/** Formats and prints command output on stdout. */
import { formatJson, type Manifest } from '@slotflow/core';

import { CheckFailedError } from './outcomes.js';
import { escapeLines } from './reporter.js';

/**
 * Writes the final newline of `line` separately. Node reports no error for a partial write to a
 * file, so a disk that fills during `line` is detected only by the next write.
 */
export function writeLine(line: string): void {
  process.stdout.write(line.slice(0, -1));
  process.stdout.write('\n');
}

export function printLines(...lines: string[]): void {
  writeLine(`${escapeLines(lines.join('\n'))}\n`);
}

export function printJson(value: unknown): void {
  writeLine(formatJson(value));
}

export function formatPercent(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}

/** Appends the model's `caveats` to `text`, in brackets. */
export function appendCaveats(text: string, caveats: readonly string[]): string {
  return caveats.length === 0 ? text : `${text} [${caveats.join(', ')}]`;
}

/** Formats `rows` as columns, with numbers right-aligned and text left-aligned. */
export function formatColumns(rows: readonly (readonly (string | number)[])[]): string[] {
  const texts = rows.map((row) => row.map((cell) => cell.toLocaleString('en')));
  const widths = (texts[0] ?? []).map((_, i) =>
    texts.reduce((max, row) => Math.max(max, row[i]!.length), 0),
  );
  const numeric = widths.map(
    (_, i) => texts.length > 1 && texts.slice(1).every((row) => /^([\d,.]+%?|-)$/.test(row[i]!)),
  );
  return texts.map((row) =>
    row
      .map((text, i) => (numeric[i] ? text.padStart(widths[i]!) : text.padEnd(widths[i]!)))
      .join('  ')
      .trimEnd(),
  );
}

export function formatSplitCounts({ splits }: Manifest): string[] {
  return formatColumns([
    ['split', 'dialogs', 'rounds', 'labelled'],
    ...Object.entries(splits).map(([split, entry]) => [
      split,
      entry.dialogs,
      entry.rounds,
      entry.labelledRounds,
    ]),
  ]);
}

/** Throws a CheckFailedError with exit code 3 if `jga` is below `minJga`. */
export function checkMinJga(
  name: string,
  { jga, protocol }: { jga: number; protocol: string },
  minJga: number | undefined,
): void {
  // The tolerance covers the rounding error of a percentage, such as 57 / 100.
  if (minJga === undefined || jga >= minJga - 1e-12) return;
  throw new CheckFailedError(
    `${name} is ${(100 * jga).toFixed(2)} (${protocol}), below the ${(100 * minJga).toFixed(2)} of --min-jga.`,
    3,
  );
}
