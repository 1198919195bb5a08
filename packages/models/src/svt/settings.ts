import { roundSettingsSchema } from '@slotflow/pack';
import { z } from 'zod';

import { type BertTuning, bertTuningSchema } from '../bert/bert.js';
import { pretrainedBertSchema } from '../bert/pretrained.js';
import { DECAYS } from './decay.js';

export const svtPackSchema = roundSettingsSchema.extend({
  backbone: z
    .string()
    .min(1)
    .default('google-bert/bert-base-uncased')
    .describe(
      'Names a pretrained BERT-family encoder, by hub name or directory. It determines the ' +
        "tokenizer and the model's hidden size. Prediction does not need its files.",
    ),
  layers: z
    .int()
    .min(1)
    .optional()
    .describe(
      "Keeps only this many of the backbone's lowest layers. By default, all layers are " + 'kept.',
    ),
  candidateMegabytes: z
    .int()
    .min(1)
    .default(2048)
    .describe('Limits the memory that the candidate values use during training, in megabytes.'),
});
export type SvtPack = z.infer<typeof svtPackSchema>;

export const svtPackingSchema = z.object({
  settings: roundSettingsSchema,
  bert: pretrainedBertSchema,
  /** The candidate values of each ontology slot. Index 0 means unset. */
  candidates: z.array(z.array(z.string()).min(1)),
});
export type SvtPacking = z.infer<typeof svtPackingSchema>;

export const svtSettingsSchema = z.strictObject({
  bias: z
    .boolean()
    .default(true)
    .describe("Biases a slot's attention toward the turns that are marked with its value type."),
  decay: z
    .enum(DECAYS)
    .default('linear')
    .describe('Selects the decay function that initializes the attention bias by turn distance.'),
  encoder: bertTuningSchema
    .extend({
      frozenLayers: z
        .int()
        .min(0)
        .optional()
        .describe(
          "Freezes this many of the pretrained encoder's lowest layers. By default, all but the " +
            'top layer are frozen.',
        ),
      rate: z
        .number()
        .min(0)
        .default(0.4)
        .describe(
          "Sets the pretrained encoder's learning rate as a fraction of `train.learningRate`.",
        ),
    })
    .prefault({})
    .describe('Configures the fine-tuning of the backbone.'),
  vectors: z
    .enum(['first', 'whitened'])
    .default('first')
    .describe(
      'Selects the pooling of slot and value embeddings: `first` uses the first token, and ' +
        '`whitened` uses the whitened mean of all tokens.',
    ),
  mix: z
    .enum(['attention', 'network', 'both'])
    .default('network')
    .describe(
      'Selects the inputs of the gate: the two `attention` outputs, a two-layer `network` ' +
        'applied to each, or the sums of `both`.',
    ),
  heads: z
    .int()
    .min(1)
    .default(4)
    .describe('Sets the number of heads in each attention layer outside the encoder.'),
  slotLayers: z
    .int()
    .min(0)
    .max(48)
    .default(2)
    .describe('Sets the number of slot self-attention layers.'),
  dropout: z
    .number()
    .min(0)
    .lt(1)
    .default(0.1)
    .describe('Sets the dropout rate in the encoder and in the layers after it.'),
});
export type SvtSettings = z.infer<typeof svtSettingsSchema>;

/** By default only the top layer is fine-tuned, regardless of the backbone's depth. */
export function getEncoderTuning({ bert }: SvtPacking, { encoder }: SvtSettings): BertTuning {
  return { ...encoder, frozenLayers: encoder.frozenLayers ?? bert.sizes.layers - 1 };
}
