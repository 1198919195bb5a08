import type { Ontology } from '@slotflow/label';
import { packingSchema, packSettingsSchema } from '@slotflow/pack';
import { z } from 'zod';

import { bertTuningSchema } from '../bert/bert.js';
import { pretrainedBertSchema } from '../bert/pretrained.js';
import { calibrationSchema } from '../decoding/calibration.js';

export const onepassPackSchema = packSettingsSchema.extend({
  backbone: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe(
      'Names a pretrained BERT-family encoder, by hub name or directory, that replaces the ' +
        'word embeddings and the tokenizer.',
    ),
  backboneLayers: z
    .int()
    .min(0)
    .nullable()
    .default(null)
    .describe("Keeps only this many of the backbone's lowest layers. `null` keeps all layers."),
  gate: z
    .union([z.literal('auto'), z.boolean()])
    .default('auto')
    .describe(
      'Queries only the slots of the domains that a round is predicted to change. `auto` ' +
        'enables this for 24 or more slots in several domains.',
    ),
  weighNewValues: z
    .boolean()
    .default(true)
    .describe(
      'Weights a copied value that is absent from the train split by the frequency of such ' +
        'values for that slot in the dev split.',
    ),
});
export type OnepassPackSettings = z.infer<typeof onepassPackSchema>;

export const onepassPackingSchema = packingSchema.extend({
  gate: z.boolean().default(false),
  /** For each slot, the weight of a value that is absent from the train split. */
  novelty: z.array(z.number().positive()).optional(),
  calibration: calibrationSchema.optional(),
  backbone: pretrainedBertSchema.omit({ subwords: true }).optional(),
});
export type OnepassPacking = z.infer<typeof onepassPackingSchema>;

export const onepassSettingsSchema = z
  .strictObject({
    width: z
      .int()
      .min(8)
      .max(2048)
      .default(128)
      .describe('Sets the hidden size, which must be a multiple of twice `model.heads`.'),
    heads: z.int().min(1).default(4).describe('Sets the number of attention heads.'),
    feedForward: z
      .int()
      .min(8)
      .max(8192)
      .default(384)
      .describe('Sets the intermediate size of the feed-forward layers.'),
    encoderLayers: z
      .int()
      .min(0)
      .max(48)
      .default(3)
      .describe('Sets the number of layers that encode the dialog.'),
    queryLayers: z
      .int()
      .min(1)
      .max(48)
      .default(2)
      .describe('Sets the number of layers in which each slot attends to the dialog.'),
    dropout: z.number().min(0).lt(1).default(0.1).describe('Sets the dropout rate.'),
    samplingBias: z
      .number()
      .min(0)
      .default(1)
      .describe(
        "Scales a slot's attention bias toward the rounds that are marked with its value type.",
      ),
    muonRate: z
      .union([z.literal('auto'), z.number().min(0)])
      .default('auto')
      .describe(
        "Trains the layers' weight matrices with Muon at this multiple of " +
          '`train.learningRate`; 0 disables Muon. `auto` is 2 for batches of at least 1,200 ' +
          'tokens, and 0 otherwise.',
      ),
    tuning: bertTuningSchema.prefault({}).describe('Configures the fine-tuning of the backbone.'),
  })
  .refine(({ width, heads }) => width % (2 * heads) === 0, {
    path: ['width'],
    message: 'must be a multiple of twice the number of heads',
  });

export type OnepassSettings = z.infer<typeof onepassSettingsSchema>;

/** The inputs that determine a network's structure. */
export interface NetworkConfig {
  readonly ontology: Ontology;
  readonly packing: OnepassPacking;
  readonly settings: OnepassSettings;
}
