import { dialogTable } from '@slotflow/core';
import { checkCases, checkGeneratedCases, formatChecks } from '@slotflow/evaluate';

import { withContext } from '../context.js';
import type { RecipeFlags } from '../flags.js';
import { CheckFailedError } from '../outcomes.js';
import { streamDialogs } from '../reading.js';
import { loadReadingRecipe } from '../recipe/reading-recipe.js';
import { resolveInRunDirectory } from '../run-directory.js';
import { checkModel } from '../stages/check.js';
import { FILES } from '../stages/files.js';
import { printJson, printLines } from '../summary.js';

interface CheckFlags extends RecipeFlags {
  readonly model: string;
  readonly cases?: string;
  readonly minAccuracy?: number;
  readonly json?: true;
}

export function runCheckCommand(flags: CheckFlags): Promise<void> {
  const { cases: casesPath, minAccuracy = 0 } = flags;
  return withContext(flags, async (context) => {
    const { ingest } = await loadReadingRecipe(flags);
    const cases =
      casesPath &&
      (await Array.fromAsync(dialogTable.rows(await streamDialogs([casesPath], ingest, context))));
    const result = await checkModel(
      resolveInRunDirectory(flags.model, FILES.model),
      context,
      (spec, predict) =>
        cases ? checkCases(cases, predict, casesPath) : checkGeneratedCases(spec.ontology, predict),
    );
    context.reporter.finish();
    if (flags.json) printJson(result);
    else printLines(formatChecks(result));
    const accuracy = result.accuracy ?? 0;
    // The tolerance covers the rounding error of a percentage, such as 57 / 100.
    if (accuracy >= minAccuracy - 1e-12) return;
    const [actual, minimum] = [accuracy, minAccuracy].map((fraction) =>
      (100 * fraction).toFixed(2),
    );
    throw new CheckFailedError(`Accuracy is ${actual}, below the ${minimum} of --min-accuracy.`, 3);
  });
}
