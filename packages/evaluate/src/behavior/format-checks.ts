/** Formats behavioral check results as text for the terminal and the report. */
import { escapeUnprintable } from '@slotflow/core';

import { formatCount, formatPercent, formatQuantity } from '../format.js';
import { formatTable, joinParagraphs } from '../terminal.js';
import {
  type CaseFailure,
  type CaseScore,
  type CheckResult,
  HIGH_CONFIDENCE,
} from './score-cases.js';

/** The maximum number of failures that the terminal lists, divided among the kinds. */
const MAX_LISTED_FAILURES = 24;

function formatFraction(fraction: number | null): string {
  return fraction === null ? '-' : formatPercent(fraction);
}

export function formatValues(values: readonly string[]): string {
  return values.length > 0 ? values.map((value) => `"${value}"`).join(' or ') : 'unset';
}

export function formatCaseCounts({ cases, correct, confidentErrorRate }: CaseScore): string {
  const counts = `${formatCount(correct)} of ${formatQuantity(cases, 'case')}`;
  return confidentErrorRate === null
    ? counts
    : `${counts}, ${formatPercent(confidentErrorRate)}% wrong at confidence ${HIGH_CONFIDENCE} or more`;
}

/** Formats one line with the accuracy, the counts and the kind with the lowest accuracy. */
export function formatCheckHeadline(result: CheckResult): string {
  if (result.accuracy === null) return 'No behavioral case can be generated for these slots';
  const worst = result.byKind.reduce((a, b) => (b.accuracy! < a.accuracy! ? b : a));
  const worstKind =
    worst.accuracy! < result.accuracy
      ? `; lowest on ${escapeUnprintable(worst.kind)} (${formatFraction(worst.accuracy)})`
      : '';
  return `Behavioral accuracy ${formatPercent(result.accuracy)}: ${formatCaseCounts(result)}${worstKind}`;
}

/** Returns the table of scores by kind. The first row is the header. */
export function listKindRows({ byKind }: CheckResult): string[][] {
  return [
    ['kind', 'accuracy', 'correct', 'cases', `% wrong at ${HIGH_CONFIDENCE}+`],
    ...byKind.map(({ kind, accuracy, correct, cases, confidentErrorRate }) => [
      kind,
      formatFraction(accuracy),
      formatCount(correct),
      formatCount(cases),
      formatFraction(confidentErrorRate),
    ]),
  ];
}

/** Groups the failures by kind, sorted by descending confidence. */
export function groupFailures({ failures }: CheckResult): [string, CaseFailure[]][] {
  return [...Map.groupBy(failures, ({ kind }) => kind)].map(([kind, group]) => [
    kind,
    group.toSorted((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0)),
  ]);
}

export function formatFailureTitle({ id, confidence }: CaseFailure): string {
  return confidence === null ? id : `${id}, confidence ${confidence.toFixed(2)}`;
}

function formatFailure(failure: CaseFailure): string[] {
  return [
    formatFailureTitle(failure),
    ...failure.history.slice(-1).map(({ speaker, text }) => `  ${speaker}: ${text}`),
    `  user: ${failure.text}`,
    ...failure.differences.map(
      ({ slot, expected, predicted }) =>
        `  ${slot}: expected ${formatValues(expected)}, predicted ${formatValues(predicted)}`,
    ),
  ].map(escapeUnprintable);
}

export function formatChecks(result: CheckResult): string {
  const groups = groupFailures(result);
  const listed = groups
    .flatMap(([, group]) => group.map((failure, rank) => ({ failure, rank })))
    .map((entry, index) => ({ ...entry, index }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_LISTED_FAILURES)
    .sort((a, b) => a.index - b.index);
  const omittedCount = result.failures.length - listed.length;
  return joinParagraphs([
    [formatCheckHeadline(result), ...result.notes],
    formatTable(listKindRows(result)),
    ...listed.map(({ failure }) => formatFailure(failure)),
    omittedCount > 0
      ? [`The JSON output lists ${formatQuantity(omittedCount, 'more failure')}.`]
      : [],
  ]);
}
