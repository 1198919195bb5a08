import { createSource, InputError } from '@slotflow/core';
import { fingerprintDialog } from '@slotflow/ingest';
import { inspectDialogs, type Inspection, packSettingsSchema } from '@slotflow/pack';

import { withAbortSignal } from '../abort-signal.js';
import { withContext } from '../context.js';
import type { ReadingFlags } from '../flags.js';
import { streamDialogs } from '../reading.js';
import { loadRecipe } from '../recipe/load.js';
import { formatColumns, formatPercent, printJson, printLines } from '../summary.js';

const MAX_PRINTED_DUPLICATES = 10;

function formatFraction(count: number, total: number): string {
  return total > 0 ? formatPercent(count / total) : '-';
}

function formatValueCoverage({ splits, slots }: Inspection): string[] {
  if (slots.length === 0) {
    const hasOtherValues = Object.values(splits).some(({ coverage }) => coverage.values > 0);
    const hasOtherLabels =
      !splits.train?.labelledRounds &&
      Object.values(splits).some((statistics) => statistics.labelledRounds > 0);
    const remedy =
      hasOtherValues || hasOtherLabels
        ? '--as-split train takes all as train.'
        : 'Add the state after each user turn.';
    return [`No train state sets a slot, so there is no ceiling. ${remedy}`];
  }
  return [
    ...formatColumns([
      ['split', 'new values', 'can be copied', 'listed', 'either', 'JGA ceiling (strict)'],
      ...Object.entries(splits).map(([split, { coverage, labelledRounds }]) => [
        split,
        coverage.values,
        ...[coverage.copied, coverage.listed, coverage.reachable].map((count) =>
          formatFraction(count, coverage.values),
        ),
        formatFraction(coverage.reachableRounds, labelledRounds),
      ]),
    ]),
    'A value is new in the round that sets or changes it. The ceiling is the JGA of a tracker that',
    'always chooses best among copying, the values listed from train, and keeping what it had.',
    '',
    ...formatColumns([
      ['slot', 'value type', 'kind', 'values', 'most frequent in train'],
      ...slots.map(({ name, type, open, sensitive, values, commonest }) => [
        name,
        type,
        sensitive ? 'sensitive' : open ? 'open' : 'closed',
        values,
        commonest.map((value) => JSON.stringify(value)).join(', '),
      ]),
    ]),
  ];
}

function formatInspection(inspection: Inspection): string[] {
  const { splits, repeated, sharedIds } = inspection;
  const formatLengths = ({ median, longest }: { median: number; longest: number }): string =>
    `${median} / ${longest}`;
  return [
    ...formatColumns([
      [
        'split',
        'dialogs',
        'rounds',
        'labelled',
        'rounds a dialog',
        'words a dialog',
        'words an utterance',
      ],
      ...Object.entries(splits).map(([split, statistics]) => [
        split,
        statistics.dialogs,
        statistics.rounds,
        statistics.labelledRounds,
        ...[
          statistics.roundsPerDialog,
          statistics.wordsPerDialog,
          statistics.wordsPerUtterance,
        ].map(formatLengths),
      ]),
    ]),
    'Lengths are median / longest.',
    '',
    ...formatValueCoverage(inspection),
    '',
    `Dialogs whose text is in more than one split: ${repeated.length}`,
    ...repeated
      .slice(0, MAX_PRINTED_DUPLICATES)
      .map((copies) => `  ${copies.map(({ split, id }) => `${split} ${id}`).join(' = ')}`),
    ...(repeated.length > MAX_PRINTED_DUPLICATES ? ['  (--json lists them all)'] : []),
    `Ids that are in more than one split: ${sharedIds}`,
  ];
}

export function runInspectCommand(
  paths: string[],
  flags: ReadingFlags & { data?: string[]; json?: true },
): Promise<void> {
  return withContext({}, async (context) => {
    const names = [...paths, ...(flags.data ?? [])];
    if (names.length === 0)
      throw new InputError({ cause: 'no input was named', remedy: 'Run `slotflow inspect PATH`.' });
    const recipe = await loadRecipe(flags);
    // The input is read once, and kept in memory as Arrow batches.
    const batches = await Array.fromAsync(await streamDialogs(names, recipe.ingest, context));
    const inspection = await inspectDialogs(
      withAbortSignal(
        createSource(() => batches),
        context.signal,
      ),
      {
        fingerprint: fingerprintDialog,
        label: recipe.label,
        pack: recipe.tracker === 'onepass' ? packSettingsSchema.strip().parse(recipe.pack) : {},
      },
    );
    context.reporter.finish();
    if (flags.json) printJson(inspection);
    else printLines(...formatInspection(inspection));
  });
}
