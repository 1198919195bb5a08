import type { IngestSettingsInput } from '@slotflow/ingest';

import type { ReadingFlags } from '../flags.js';
import { getIngestOverrides } from './ingest-flags.js';

/** Loads the full recipe only for `--recipe` or `--set`, as validation imports every package. */
export async function loadReadingRecipe(
  flags: ReadingFlags,
): Promise<{ ingest: IngestSettingsInput; pack?: unknown }> {
  if (flags.recipe === undefined && !flags.set) return { ingest: getIngestOverrides(flags) };
  return (await import('./load.js')).loadRecipe(flags);
}
