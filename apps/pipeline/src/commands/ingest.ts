import { withContext } from '../context.js';
import type { RecipeFlags } from '../flags.js';
import { resolveLocalPaths } from '../reading.js';
import { loadReadingRecipe } from '../recipe/reading-recipe.js';
import { checkStageDirectory, publishStage } from '../stage-outputs.js';
import { runIngestStage } from '../stages/ingest.js';
import { formatSplitCounts, printLines } from '../summary.js';

export function runIngestCommand(
  names: string[],
  flags: RecipeFlags & { out: string },
): Promise<void> {
  return withContext(flags, async (context) => {
    const recipe = await loadReadingRecipe(flags);
    await checkStageDirectory(flags.out, names);
    const paths = await resolveLocalPaths(names, context);
    const { corpus, manifest } = await runIngestStage(paths, recipe.ingest, context);
    printLines(...formatSplitCounts(manifest));
    await publishStage(flags.out, [corpus], recipe);
  });
}
