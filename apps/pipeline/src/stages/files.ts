/** The stages' output file names. They are unique, so one directory can contain all of them. */
import { MANIFEST_FILE, SPLITS } from '@slotflow/core';
import type { LABEL_PATHS } from '@slotflow/label';
import type { TAGGER_FILES } from '@slotflow/models';
import type { PACK_PATHS } from '@slotflow/pack';

export const FILES = {
  rejected: 'rejected.jsonl',
  recipe: 'recipe.json',
  // Type-checked copies of the paths, so that a command imports only the stages that it runs.
  ontology: 'ontology.json' satisfies typeof LABEL_PATHS.ontology,
  labelled: 'labelled' satisfies typeof LABEL_PATHS.labelled,
  packing: 'tokenizer.json' satisfies typeof PACK_PATHS.packing,
  packs: 'packs' satisfies typeof PACK_PATHS.packs,
  checkpoint: 'checkpoint.safetensors',
  model: 'model',
  training: 'training.json',
  predictions: 'predictions.json',
  metrics: 'metrics.json',
  checks: 'checks.json',
  report: 'report.html',
  run: 'run.json',
} as const;

/** A type-checked copy of `TAGGER_FILES`, so that `score` need not import the models package. */
const TAGGER: typeof TAGGER_FILES = { spec: 'tagger.json', weights: 'tagger.safetensors' };

export const CORPUS_FILES = [MANIFEST_FILE, ...SPLITS, FILES.rejected];
export const LABEL_FILES = [FILES.ontology, FILES.labelled, ...Object.values(TAGGER)];
export const PACK_FILES = [FILES.packing, FILES.packs];

/**
 * The outputs of the stages before training. `RESULT_FILES` lists those of the remaining stages.
 */
export const DATA_FILES = [...CORPUS_FILES, ...LABEL_FILES, ...PACK_FILES, FILES.recipe];
export const RESULT_FILES = [
  FILES.model,
  FILES.training,
  FILES.predictions,
  FILES.metrics,
  FILES.checks,
  FILES.report,
  FILES.run,
];
