import { InputError } from '@slotflow/core';
import { readVariants } from '@slotflow/ingest/state-files';

import { PROTOCOL_NAMES } from './protocols/table.js';
import type { ScoreOptions } from './score.js';

/** Validates a protocol name, and reads the `variants` file if one is named. */
export async function loadScoreOptions({
  protocol: name,
  variants,
}: {
  protocol: string;
  variants?: string | undefined;
}): Promise<ScoreOptions> {
  const protocol = PROTOCOL_NAMES.find((known) => known === name);
  if (!protocol) {
    throw new InputError({
      cause: `"${name}" is not a protocol`,
      remedy: `Use one of: ${PROTOCOL_NAMES.join(', ')}.`,
    });
  }
  if (variants === undefined) return { protocol };
  if (protocol !== 'trippy') {
    throw new InputError({
      file: variants,
      cause: `the ${protocol} protocol takes no variants`,
      remedy: 'Leave them out, or use the trippy protocol.',
    });
  }
  return { protocol, variants: await readVariants(variants) };
}
