/** Loads gold and predictions for `score`, `compare` and a recipe's `evaluate` section. */
import type { Batch, Dialog, Prediction, Source, Split } from '@slotflow/core';
import type { IngestSettingsInput } from '@slotflow/ingest';
import {
  filterPredictedDomains,
  type Gold,
  readGold,
  readPredictions,
  selectScoredGold,
} from '@slotflow/ingest/state-files';

import type { Context } from './context.js';
import { replaceOptionsWithFlags } from './option-flags.js';
import { resolveInRunDirectory } from './run-directory.js';
import { FILES } from './stages/files.js';

/** Calls `readGold` with progress reporting, and downloads public corpora. */
export function loadGold(
  paths: readonly string[],
  settings: IngestSettingsInput,
  context: Context,
): Promise<Gold> {
  return readGold(paths, {
    ...settings,
    signal: context.signal,
    onNote: context.reporter.note,
    openCorpus: async (names, options) =>
      (await import('./reading.js')).streamDialogs(names, options, context),
  });
}

/** Loads the gold, and selects the split to score. */
export async function loadScoredGold(
  paths: readonly string[],
  settings: IngestSettingsInput,
  split: Split | undefined,
  context: Context,
): Promise<{ corpus: Gold; gold: Source<Batch<Dialog>>; domains: readonly string[] | undefined }> {
  const corpus = await loadGold(paths, settings, context);
  const onNote = (text: string): void => context.reporter.note(replaceOptionsWithFlags(text));
  return { corpus, gold: selectScoredGold(corpus, split, onNote), domains: settings.domains };
}

/** Reads the predictions of a file or run directory, filtered to `domains` like the gold. */
export function readSystemPredictions(
  path: string,
  domains: readonly string[] | undefined,
): Source<Batch<Prediction>> {
  const predictions = readPredictions(resolveInRunDirectory(path, FILES.predictions));
  return domains ? filterPredictedDomains(predictions, domains) : predictions;
}
