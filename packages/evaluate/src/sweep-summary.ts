/** Reads the scores of a sweep's runs, and builds their summary table. */
import { readJsonFile } from '@slotflow/core';
import { stringify } from 'csv-stringify/sync';
import { z } from 'zod';

const metricsSchema = z.record(
  z.string(),
  z.object({
    protocol: z.string(),
    jga: z.number(),
    emptyBaseline: z.number().optional(),
    nonEmpty: z.object({ jga: z.number() }).optional(),
    withoutDuplicates: z.object({ jga: z.number() }).optional(),
    duplicateDialogs: z.number().optional(),
    selectedWeights: z.boolean().optional(),
    caveats: z.array(z.string()).default([]),
  }),
);
export type RunScores = z.infer<typeof metricsSchema>;

export interface SweptRun {
  readonly cell: Readonly<Record<string, string>>;
  readonly seed: number;
  /** The run's output directory, relative to the sweep directory. */
  readonly folder: string;
  /** Absent if the run failed. */
  readonly scores: RunScores | undefined;
}

/**
 * One evaluation of one cell, aggregated over seeds. A cell whose runs all failed has one row, with
 * no statistics.
 */
export interface SweepRow {
  readonly cell: SweptRun['cell'];
  readonly evaluation?: string;
  readonly protocol?: string;
  readonly runs: number;
  readonly failed: number;
  readonly mean?: number;
  /** The sample standard deviation. Undefined for a single run. */
  readonly sd?: number | undefined;
  readonly min?: number;
  readonly max?: number;
  readonly emptyBaseline?: number | undefined;
  /** The mean JGA of the non-empty rounds. */
  readonly nonEmpty?: number | undefined;
  /** The mean JGA without the dialogs that duplicate a dialog of an earlier split. */
  readonly withoutDuplicates?: number | undefined;
  readonly caveats: readonly string[];
}

export function readRunScores(metricsFile: string): Promise<RunScores> {
  return readJsonFile(metricsFile, metricsSchema, 'Repeat the sweep.');
}

function sumNumbers(numbers: readonly number[]): number {
  return numbers.reduce((total, value) => total + value, 0);
}

/** The mean of the defined values, or undefined if there is none. */
function computeMean(values: readonly (number | undefined)[]): number | undefined {
  const defined = values.filter((value) => value !== undefined);
  return defined.length > 0 ? sumNumbers(defined) / defined.length : undefined;
}

function listCaveats({ caveats, selectedWeights, duplicateDialogs }: RunScores[string]): string[] {
  return [
    ...caveats,
    ...(selectedWeights ? ['This split chose the weights.'] : []),
    ...(duplicateDialogs
      ? [`Duplicates of dialogs in an earlier split: ${duplicateDialogs}.`]
      : []),
  ];
}

/** Aggregates `runs`, which must belong to one cell, into one row per evaluation. */
export function summarizeRuns(runs: readonly SweptRun[]): SweepRow[] {
  const { cell } = runs[0]!;
  const scored = runs.flatMap(({ scores }) => (scores ? [scores] : []));
  const counts = { runs: scored.length, failed: runs.length - scored.length };
  if (!scored[0]) return [{ cell, ...counts, caveats: [] }];
  return Object.entries(scored[0]).map(([evaluation, { protocol }]) => {
    const metrics = scored.map((scores) => scores[evaluation]!);
    const jgas = metrics.map(({ jga }) => jga);
    const mean = computeMean(jgas)!;
    const sumOfSquares = sumNumbers(jgas.map((jga) => (jga - mean) ** 2));
    return {
      cell,
      evaluation,
      protocol,
      ...counts,
      mean,
      sd: jgas.length > 1 ? Math.sqrt(sumOfSquares / (jgas.length - 1)) : undefined,
      min: Math.min(...jgas),
      max: Math.max(...jgas),
      emptyBaseline: computeMean(metrics.map(({ emptyBaseline }) => emptyBaseline)),
      nonEmpty: computeMean(metrics.map(({ nonEmpty }) => nonEmpty?.jga)),
      withoutDuplicates: computeMean(
        metrics.map(({ withoutDuplicates }) => withoutDuplicates?.jga),
      ),
      caveats: [...new Set(metrics.flatMap(listCaveats))],
    };
  });
}

const STATISTICS = ['mean', 'sd', 'min', 'max'] as const;

/** Columns that a table has only if some row has a value, with their terminal headings. */
const OPTIONAL_COLUMNS = {
  emptyBaseline: 'empty baseline',
  nonEmpty: 'non-empty JGA',
  withoutDuplicates: 'without duplicates',
};

function listOptionalColumns(rows: readonly SweepRow[]): (keyof typeof OPTIONAL_COLUMNS)[] {
  const names = Object.keys(OPTIONAL_COLUMNS) as (keyof typeof OPTIONAL_COLUMNS)[];
  return names.filter((name) => rows.some((row) => row[name] !== undefined));
}

/** Builds the terminal table, with JGA in percent and caveats as numbered footnotes. */
export function tabulateSweep(rows: readonly SweepRow[]): {
  table: (string | number)[][];
  footnotes: string[];
} {
  const caveats = [...new Set(rows.flatMap((row) => row.caveats))];
  const formatMarker = (caveat: string): string => `[${caveats.indexOf(caveat) + 1}]`;
  const header = [...Object.keys(rows[0]!.cell), 'evaluation', 'protocol', 'runs', 'failed'];
  const optionalNames = listOptionalColumns(rows);
  return {
    table: [
      [
        ...header,
        'mean JGA',
        'sd',
        'min',
        'max',
        ...optionalNames.map((name) => OPTIONAL_COLUMNS[name]),
        caveats.length > 0 ? 'caveats' : '',
      ],
      ...rows.map((row) => [
        ...Object.values(row.cell),
        ...[row.evaluation ?? '-', row.protocol ?? '-', row.runs, row.failed],
        ...[...STATISTICS, ...optionalNames].map((name) =>
          row[name] === undefined ? '-' : (100 * row[name]).toFixed(2),
        ),
        row.caveats.map(formatMarker).join(' '),
      ]),
    ],
    footnotes: caveats.map((caveat) => `${formatMarker(caveat)} ${caveat}`),
  };
}

/**
 * Formats `rows` as CSV. A cell that starts like a formula is prefixed with an apostrophe, so
 * spreadsheets do not evaluate it.
 */
export function formatSweepCsv(rows: readonly SweepRow[]): string {
  const names = ['evaluation', 'protocol', 'runs', 'failed', ...STATISTICS] as const;
  const optionalNames = listOptionalColumns(rows);
  return stringify(
    [
      [...Object.keys(rows[0]!.cell), ...names, 'caveats', ...optionalNames],
      ...rows.map((row) => [
        ...Object.values(row.cell),
        ...names.map((name) => row[name]),
        row.caveats.join(' '),
        ...optionalNames.map((name) => row[name]),
      ]),
    ],
    // Strings are quoted, because some spreadsheets also split cells at semicolons or tabs.
    { escape_formulas: true, quoted_string: true },
  );
}
