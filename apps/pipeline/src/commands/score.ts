import {
  type ActMetrics,
  formatMetrics,
  loadScoreOptions,
  score as scoreStates,
  scoreLearnedActs,
} from '@slotflow/evaluate';
import { findScoredDuplicateIds } from '@slotflow/ingest/state-files';

import { withContext } from '../context.js';
import type { ScoringFlags } from '../flags.js';
import { loadScoredGold, readSystemPredictions } from '../gold.js';
import { loadReadingRecipe } from '../recipe/reading-recipe.js';
import { checkMinJga, formatColumns, formatPercent, printJson, printLines } from '../summary.js';

function formatActs(metrics: ActMetrics): string[] {
  return formatColumns([
    ['acts', 'rounds', 'exact', 'precision', 'recall', 'F1'],
    ...Object.entries(metrics).map(([side, { rounds, exact, precision, recall, f1 }]) => [
      side,
      rounds,
      ...[exact, precision, recall, f1].map(formatPercent),
    ]),
  ]);
}

export function runScoreCommand(
  flags: ScoringFlags & { gold: string; pred: string; minJga?: number; acts?: true },
): Promise<void> {
  return withContext({}, async (context) => {
    const options = { ...(await loadScoreOptions(flags)), signal: context.signal };
    const { ingest, pack } = await loadReadingRecipe(flags);
    const { corpus, gold } = await loadScoredGold([flags.gold], ingest, flags.split, context);
    const duplicateIds = await findScoredDuplicateIds(corpus, gold);
    const predictions = readSystemPredictions(flags.pred, ingest.domains);
    const metrics = await scoreStates(gold, predictions, { ...options, duplicateIds });
    const acts = flags.acts && (await scoreLearnedActs(gold, predictions, pack));
    context.reporter.finish();
    if (flags.json) printJson({ ...metrics, acts });
    else printLines(formatMetrics(metrics), ...(acts ? ['', ...formatActs(acts)] : []));
    checkMinJga('JGA', metrics, flags.minJga);
  });
}
