import { labelDialogs, readOntology } from '@slotflow/label';
import { type HashedDirectory } from '@slotflow/runner';

import type { Context } from '../context.js';
import type { Recipe } from '../recipe/schema.js';
import { fitTracker } from './pack.js';
import type { Splits } from './splits.js';
import { getScoreCaveats, type OracleOptions } from './train.js';

/** Fits the tracker on untagged text, so that its input errors precede tagger training. */
export async function runPreflightCheck(
  splits: Splits,
  ontologyOutput: HashedDirectory,
  recipe: Recipe,
  context: Context,
  oracleOptions: OracleOptions,
): Promise<void> {
  const ontology = await readOntology(ontologyOutput.path);
  const packing = await fitTracker(
    splits,
    (split) => labelDialogs(splits.readDialogs(split), { ontology, tagger: 'none' }),
    { ontology, recipe },
    context,
  );
  getScoreCaveats(
    { tracker: recipe.tracker, ontology, packing, model: recipe.model },
    oracleOptions,
  );
}
