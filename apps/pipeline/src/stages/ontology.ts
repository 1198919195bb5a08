import { join } from 'node:path';

import { InputError, writeJsonFile } from '@slotflow/core';
import { fitOntology } from '@slotflow/label';
import { type HashedDirectory, runCachedStage } from '@slotflow/runner';

import { withAbortSignal } from '../abort-signal.js';
import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import { FILES } from './files.js';
import type { Splits } from './splits.js';
import { createStageKey } from './stage-key.js';

/** Returns a directory with ontology.json, which is fitted on the train split. */
export function runOntologyStage(
  splits: Splits,
  { label }: Recipe,
  context: Context,
): Promise<HashedDirectory> {
  // Only tagging settings are excluded, so that new label settings enter the cache key.
  const { tagger, sampling, w2ner, ...settings } = label;
  const key = createStageKey('ontology', ['label'], [settings, splits.getDigests('train')]);
  return runCachedStage(key, context, async ({ out }) => {
    const ontology = await fitOntology(
      withAbortSignal(splits.readDialogs('train'), context.signal),
      settings,
    );
    if (ontology.slots.length === 0) {
      throw new InputError({
        file: splits.origin,
        cause: 'every state of the train split is empty, so there is nothing to learn',
        remedy: 'Check that the states were read: `slotflow export` shows them.',
      });
    }
    await writeJsonFile(join(out, FILES.ontology), ontology);
  });
}
