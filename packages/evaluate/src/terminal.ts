/** Formats metrics and comparisons as plain text. */
import { escapeUnprintable, formatSlotLabel } from '@slotflow/core';

import { type ChangedDialog, type Comparison, computeNetGain } from './compare.js';
import {
  describeBaseline,
  describeBasis,
  describeInterval,
  ERROR_KINDS,
  ERROR_NAMES,
  formatCount,
  formatPercent,
  formatQuantity,
  getWarnings,
} from './format.js';
import { type Metrics, sortSlotsByErrors } from './metrics.js';

/** The maximum number of slots or dialogs listed. The JSON output contains all of them. */
const MAX_LISTED = 10;

/**
 * Formats `rows` as escaped text lines. The first column is left-aligned and the others are
 * right-aligned.
 */
export function formatTable(rows: readonly (readonly string[])[]): string[] {
  if (rows.length < 2) return [];
  const cells = rows.map((row) => row.map(escapeUnprintable));
  const widths = cells[0]!.map((_, i) => Math.max(...cells.map((row) => row[i]!.length)));
  return cells.map((row) =>
    row
      .map((cell, i) => (i === 0 ? cell.padEnd(widths[i]!) : cell.padStart(widths[i]!)))
      .join('  '),
  );
}

export function joinParagraphs(blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Formats one line with the JGA, its protocol, its counts and its interval. */
export function formatHeadline(metrics: Metrics): string {
  const { jga, protocol } = metrics;
  return `JGA ${formatPercent(jga)} (${protocol}): ${describeBasis(metrics)}, ${describeInterval(metrics)}`;
}

/** Formats the lines below a headline: the baseline and each warning. */
export function formatScoreNotes(metrics: Metrics): string[] {
  return [describeBaseline(metrics), ...getWarnings(metrics)].map(escapeUnprintable);
}

export function formatMetrics(metrics: Metrics): string {
  const { protocol, precision, recall, f1, errors, seen, unseen } = metrics;
  const worstSlots = sortSlotsByErrors(metrics).slice(0, MAX_LISTED);
  return joinParagraphs([
    [
      formatHeadline(metrics),
      `Slots (${protocol}): precision ${formatPercent(precision)}, recall ${formatPercent(recall)}, F1 ${formatPercent(f1)}`,
      ...formatScoreNotes(metrics),
    ],
    formatTable([
      ['domain', `${protocol} JGA`, 'rounds', 'slot F1'],
      ...metrics.byDomain.map((d) => [
        d.domain,
        formatPercent(d.jga),
        formatCount(d.rounds),
        formatPercent(d.f1),
      ]),
    ]),
    formatTable([
      ['gold values', `${protocol} accuracy`, 'values'],
      ...Object.entries({ 'seen in train': seen, unseen }).flatMap(([name, score]) =>
        score?.values ? [[name, formatPercent(score.accuracy), formatCount(score.values)]] : [],
      ),
    ]),
    formatTable([
      ['errors', 'new', 'inherited'],
      ...ERROR_KINDS.filter((kind) => errors[kind].new > 0).map((kind) => [
        ERROR_NAMES[kind],
        formatCount(errors[kind].new),
        formatCount(errors[kind].inherited),
      ]),
    ]),
    formatTable([
      ['slots with most errors', `${protocol} F1`, ...Object.values(ERROR_NAMES)],
      ...worstSlots.map((slot) => [
        formatSlotLabel(slot),
        formatPercent(slot.f1),
        ...ERROR_KINDS.map((kind) => formatCount(slot[kind])),
      ]),
    ]),
  ]);
}

/** `names` are the display names of the two systems, such as their file paths. */
export function formatComparison(
  comparison: Comparison,
  names?: readonly [a: string, b: string],
): string {
  const { protocol, difference, pValue, changedDialogs } = comparison;
  const formatSystem = (letter: string, metrics: Metrics, name: string | undefined): string[] => [
    ...(name === undefined ? [] : [`${letter}  ${escapeUnprintable(name)}`]),
    `${name === undefined ? letter : ' '}  ${formatHeadline(metrics)}`,
    ...formatScoreNotes(metrics).map((note) => `   ${note}`),
  ];
  const formatTotal = (side: 'fixed' | 'broken'): string =>
    formatQuantity(
      changedDialogs.reduce((sum, dialog) => sum + dialog[side].length, 0),
      'round',
    );
  const formatDialogList = (title: string, dialogs: readonly ChangedDialog[]): string[] => [
    ...formatTable([
      [title, 'rounds fixed', 'rounds broken'],
      ...dialogs
        .slice(0, MAX_LISTED)
        .map((d) => [d.id, formatRanges(d.fixed), formatRanges(d.broken)]),
    ]),
    ...(dialogs.length > MAX_LISTED
      ? [`and ${formatCount(dialogs.length - MAX_LISTED)} more`]
      : []),
  ];
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`;
  const verdict =
    pValue >= 0.05
      ? 'The difference could be chance'
      : `${difference > 0 ? 'B' : 'A'} is better by more than chance`;
  const filterByGain = (sign: number): ChangedDialog[] =>
    changedDialogs.filter((dialog) => Math.sign(computeNetGain(dialog)) === sign);
  return joinParagraphs([
    [
      ...formatSystem('A', comparison.a, names?.[0]),
      ...formatSystem('B', comparison.b, names?.[1]),
    ],
    [
      `B - A: ${difference > 0 ? '+' : ''}${formatPercent(difference)} JGA (${protocol}), ${describeInterval(comparison)}`,
      `${verdict} (${p}, paired permutation test over dialogs).`,
      `${formatQuantity(changedDialogs.length, 'dialog')} changed: B fixes ${formatTotal('fixed')} and breaks ${formatTotal('broken')}.`,
    ],
    formatDialogList('better in B', filterByGain(1)),
    formatDialogList('worse in B', filterByGain(-1).reverse()),
    formatDialogList('changed both ways', filterByGain(0)),
  ]);
}

/** Formats consecutive numbers as ranges: `1-3,7` for 1, 2, 3, 7. */
function formatRanges(numbers: readonly number[]): string {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  return (
    starts.map((start, i) => (start === ends[i] ? start : `${start}-${ends[i]}`)).join() || '-'
  );
}
