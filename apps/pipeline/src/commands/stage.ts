/** The `label`, `pack` and `train` commands. Each reads the previous stage's output directory. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

import { InputError, openCorpus, readJsonFile } from '@slotflow/core';
import {
  checkOutputDirectory,
  type HashedDirectory,
  isPathUnder,
  scanDirectory,
  selectFiles,
} from '@slotflow/runner';
import { z } from 'zod';

import { withContext } from '../context.js';
import type { RecipeFlags } from '../flags.js';
import { printLabelTables } from '../label-tables.js';
import { loadRecipe } from '../recipe/load.js';
import type { Recipe } from '../recipe/schema.js';
import { warnIfReplacingModel } from '../replaced-model.js';
import { checkStageDirectory, publishStage } from '../stage-outputs.js';
import { CORPUS_FILES, DATA_FILES, FILES, LABEL_FILES, PACK_FILES } from '../stages/files.js';
import { runLabelStage } from '../stages/label.js';
import { runOntologyStage } from '../stages/ontology.js';
import { runPackStage } from '../stages/pack.js';
import { openSplits } from '../stages/splits.js';
import { runTrainStage, TRAIN_OUTPUTS } from '../stages/train.js';

type StageName = 'label' | 'pack' | 'train';

/** The recipe sections that previous stages have already applied, by stage. */
const APPLIED_SECTIONS: Record<StageName, (keyof Recipe)[]> = {
  label: ['ingest'],
  pack: ['ingest', 'label'],
  train: ['ingest', 'label', 'tracker', 'pack'],
};

/** Loads the stored recipe. `flags` may override only the sections not yet applied. */
async function loadStageRecipe(
  stage: StageName,
  data: HashedDirectory,
  flags: RecipeFlags,
): Promise<Recipe> {
  const storedSettings = data.files[FILES.recipe]
    ? await readJsonFile(
        join(data.path, FILES.recipe),
        z.looseObject({}),
        'Rerun the previous stage.',
      )
    : {};
  const appliedSections = APPLIED_SECTIONS[stage].filter((section) => section in storedSettings);
  // `--recipe` replaces the stored recipe only for the sections not yet applied.
  const baseEntries = Object.entries(storedSettings).filter(
    ([section]) => flags.recipe === undefined || appliedSections.includes(section as keyof Recipe),
  );
  const storedRecipe = await loadRecipe({}, storedSettings);
  const requestedRecipe = await loadRecipe(flags, Object.fromEntries(baseEntries));
  const changedSection = appliedSections.find(
    (section) => !isDeepStrictEqual(requestedRecipe[section], storedRecipe[section]),
  );
  if (!changedSection) return requestedRecipe;
  throw new InputError({
    file: data.path,
    cause: `it was created with another "${changedSection}" than the recipe has`,
    remedy: `Run \`slotflow ${changedSection === 'tracker' ? 'pack' : changedSection}\` again with this recipe.`,
  });
}

export function createStageCommand(
  stage: StageName,
): (flags: RecipeFlags & { data: string; out: string }) => Promise<void> {
  return (flags) =>
    withContext(flags, async (context) => {
      await openCorpus(flags.data);
      await checkStageDirectory(flags.out, []);
      if (stage === 'train') await checkOutputDirectory(flags.out, TRAIN_OUTPUTS);
      const data = await scanDirectory(flags.data, (name) => isPathUnder(name, DATA_FILES));
      const recipe = await loadStageRecipe(stage, data, flags);
      const splits = await openSplits(
        selectFiles(data, ...CORPUS_FILES),
        flags.data,
        context.reporter,
      );
      const labels =
        stage === 'label'
          ? await runLabelStage(
              splits,
              await runOntologyStage(splits, recipe, context),
              recipe,
              context,
            )
          : selectFiles(data, ...LABEL_FILES);
      const directories = [splits.corpus, labels];
      if (stage === 'pack') directories.push(await runPackStage(splits, labels, recipe, context));
      if (stage === 'train') {
        await warnIfReplacingModel(flags.out, splits, context.reporter);
        const packs = selectFiles(data, ...PACK_FILES);
        directories.push(packs, await runTrainStage(splits, labels, packs, recipe, context));
      }
      if (stage === 'label') await printLabelTables(labels.path);
      await publishStage(flags.out, directories, recipe);
    });
}
