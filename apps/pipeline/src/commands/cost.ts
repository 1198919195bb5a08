import { createRowStage, createSource, dialogTable, InputError, type Split } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { edc } from '@slotflow/models';
import { estimateCosts } from '@slotflow/pack';

import { withAbortSignal } from '../abort-signal.js';
import { withContext } from '../context.js';
import type { ReadingFlags } from '../flags.js';
import { streamDialogs } from '../reading.js';
import { loadRecipe } from '../recipe/load.js';
import { formatColumns, printJson, printLines } from '../summary.js';

interface CostFlags extends ReadingFlags {
  readonly data?: string[];
  readonly split: Split;
  readonly json?: true;
}

const assignTrainSplit = createRowStage(dialogTable, dialogTable, (dialog) => ({
  ...dialog,
  split: 'train' as const,
}));

export function runCostCommand(paths: string[], flags: CostFlags): Promise<void> {
  return withContext({}, async (context) => {
    const { reporter, signal } = context;
    const recipe = await loadRecipe({ ...flags, recipe: flags.recipe ?? 'edc' });
    if (recipe.tracker !== 'edc') {
      throw new InputError({
        file: flags.recipe,
        cause: `cost compares EDC's designs, and this recipe is for ${recipe.tracker}`,
        remedy: 'Name an edc recipe, or leave --recipe out.',
      });
    }
    const names = [...paths, ...(flags.data ?? [])];
    const inputDialogs = await streamDialogs(
      names,
      { ...recipe.ingest, split: flags.split },
      context,
    );
    // Fitting reads only the train split, and a new vocabulary must cover `flags.split`.
    const batches = await Array.fromAsync(assignTrainSplit(inputDialogs).open({ signal }));
    if (batches.length === 0) {
      throw new InputError({
        file: names.join(', '),
        cause: `it has no ${flags.split} split`,
        remedy: 'Choose another --split.',
      });
    }
    const dialogs = withAbortSignal(
      createSource(() => batches),
      signal,
    );
    const ontology = await fitOntology(dialogs);
    const packing = await edc.fit(
      labelDialogs(dialogs, { ontology, tagger: 'none' }),
      ontology,
      edc.packSchema.parse(recipe.pack),
    );
    const costs = await estimateCosts(dialogTable.rows(dialogs), packing);
    reporter.finish();
    if (flags.json) return printJson(costs);
    printLines(
      ...formatColumns([
        ['design', 'Σm²', 'Σn²', 'Σmn', 'Σm', 'Σn'],
        ...costs.map((estimate) => [
          estimate.design,
          estimate.encoderAttention,
          estimate.decoderAttention,
          estimate.crossAttention,
          estimate.encoderTokens,
          estimate.decoderTokens,
        ]),
      ]),
      '',
      `One epoch of the ${flags.split} split, the state task alone, unpadded. m is an encoder input's length,`,
      'and n a decoder sequence’s (lean: a prefix tree’s). Σm², Σn² and Σmn measure attention; Σm and Σn, dense layers.',
    );
  });
}
