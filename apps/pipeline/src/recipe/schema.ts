import { SPLITS } from '@slotflow/core';
import { PROTOCOL_NAMES, type ProtocolName } from '@slotflow/evaluate';
import { type IngestSettings, ingestSettingsSchema } from '@slotflow/ingest';
import { type LabelSettings, labelSettingsSchema } from '@slotflow/label';
import {
  TRACKER_NAMES,
  type TrackerName,
  TRACKERS,
  type W2nerSettings,
  w2nerSettingsSchema,
} from '@slotflow/models';
import { type TrainSettings, trainSettingsSchema } from '@slotflow/train';
import { z } from 'zod';

const evaluationSchema = z.strictObject({
  name: z
    .string()
    .min(1)
    .describe('Names the evaluation. It must be unique, because it is the key in `metrics.json`.'),
  split: z.enum(SPLITS).describe('Selects the split whose dialogs are predicted.'),
  gold: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Names a corpus or a file in the predictions format whose states replace the gold ' +
        'states of the data. The path is relative to the recipe.',
    ),
  protocol: z
    .enum(PROTOCOL_NAMES as readonly ProtocolName[])
    .default('strict')
    .describe('Selects the scoring protocol.'),
  variants: z
    .string()
    .min(1)
    .optional()
    .describe('Names a file of equivalent values for the `trippy` protocol.'),
});
export type EvaluationEntry = z.infer<typeof evaluationSchema>;

export interface Recipe {
  readonly tracker: TrackerName;
  readonly seed: number;
  /** The model directory to warm-start from. */
  readonly init?: string | undefined;
  readonly ingest: IngestSettings;
  readonly label: LabelSettings & { readonly w2ner: W2nerSettings };
  /** The schemas of `pack` and `model` depend on `tracker`. */
  readonly pack: unknown;
  readonly model: unknown;
  readonly train: TrainSettings;
  /** Default: dev, and test if present, both with the strict protocol. */
  readonly evaluate?: readonly EvaluationEntry[] | undefined;
}

export const trackerSchema = z.enum(TRACKER_NAMES).default('onepass');

export function createRecipeSchema(tracker: TrackerName): z.ZodType<Recipe> {
  return z.strictObject({
    tracker: trackerSchema.describe(
      'Selects the tracker: `onepass`, `edc` or `svt`. It determines the settings of `pack` ' +
        'and `model`.',
    ),
    seed: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .default(1)
      .describe(
        'Seeds weight initialization, shuffling, dropout and augmentation. It never changes ' +
          'the splits.',
      ),
    init: z
      .string()
      .min(1)
      .optional()
      .describe(
        'Names a model directory whose weights initialize training. `--init` overrides it.',
      ),
    ingest: ingestSettingsSchema.prefault({}).describe('Configures how the input files are read.'),
    label: labelSettingsSchema
      .extend({ w2ner: w2nerSettingsSchema.prefault({}).describe('Configures the W2NER tagger.') })
      .prefault({})
      .describe('Configures the ontology and the tagging of mentions.'),
    pack: TRACKERS[tracker].packSchema
      .prefault({})
      .describe('Configures tokenization and batching for the selected tracker.'),
    model: TRACKERS[tracker].modelSchema
      .prefault({})
      .describe('Configures the network of the selected tracker.'),
    train: trainSettingsSchema
      .prefault({})
      .describe('Configures optimization, augmentation and model selection.'),
    evaluate: z
      .array(evaluationSchema)
      .min(1)
      .refine(
        (entries) => new Set(entries.map(({ name }) => name)).size === entries.length,
        'names must differ',
      )
      .optional()
      .describe(
        'Lists the evaluations to run. By default, dev and test (if present) are scored with ' +
          'the `strict` protocol.',
      ),
  });
}
