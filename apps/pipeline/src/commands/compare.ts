import { compare as compareSystems, formatComparison, loadScoreOptions } from '@slotflow/evaluate';
import { findScoredDuplicateIds } from '@slotflow/ingest/state-files';

import { type ComparisonFlags, readComparisonGold } from '../comparison-gold.js';
import { withContext } from '../context.js';
import { readSystemPredictions } from '../gold.js';
import { printJson, printLines } from '../summary.js';

export function runCompareCommand(a: string, b: string, flags: ComparisonFlags): Promise<void> {
  return withContext({}, async (context) => {
    const options = { ...(await loadScoreOptions(flags)), signal: context.signal };
    const { corpus, gold, domains } = await readComparisonGold([a, b], flags, context);
    const comparison = await compareSystems(
      gold,
      readSystemPredictions(a, domains),
      readSystemPredictions(b, domains),
      { ...options, duplicateIds: await findScoredDuplicateIds(corpus, gold) },
    );
    context.reporter.finish();
    if (flags.json) printJson(comparison);
    else printLines(formatComparison(comparison, [a, b]));
  });
}
