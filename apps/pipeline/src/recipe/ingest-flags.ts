import type { IngestSettingsInput } from '@slotflow/ingest';

import type { ReadingFlags } from '../flags.js';

export function getIngestOverrides({
  format,
  domains,
  asSplit,
  states,
  skipInvalid,
  encoding,
}: ReadingFlags): IngestSettingsInput {
  const entries = Object.entries({ format, domains, asSplit, states, skipInvalid, encoding });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
