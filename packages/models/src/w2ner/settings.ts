import { z } from 'zod';

import { bertTuningSchema } from '../bert/bert.js';

const dropoutRateSchema = z.number().min(0).lt(1);
const widthSchema = z.int().min(1).max(4096);

/** A recipe's `label.w2ner`. docs/labels.md lists the paper's values. */
export const w2nerSettingsSchema = z.strictObject({
  encoder: z
    .string()
    .min(1)
    .default('sentence-transformers/all-MiniLM-L6-v2')
    .describe('Names a pretrained BERT-family encoder, by hub name or directory.'),
  layers: z
    .int()
    .min(1)
    .default(3)
    .describe("Keeps at most this many of the encoder's lowest layers."),
  tuning: bertTuningSchema
    .extend({
      rate: bertTuningSchema.shape.rate.describe(
        "Sets the pretrained encoder's learning rate as a fraction of " +
          '`label.w2ner.learningRate`.',
      ),
    })
    .prefault({})
    .describe('Configures the fine-tuning of the encoder.'),
  lstmWidth: widthSchema
    .default(64)
    .describe('Sets the hidden size of each direction of the BiLSTM.'),
  embeddingWidth: widthSchema
    .default(20)
    .describe('Sets the size of the distance embedding and of the region embedding.'),
  channels: widthSchema.default(24).describe('Sets the number of channels in the convolutions.'),
  hiddenWidth: widthSchema
    .default(48)
    .describe('Sets the hidden size of the MLP after the convolutions.'),
  biaffineWidth: widthSchema
    .default(64)
    .describe('Sets the size of the two inputs of the biaffine classifier.'),
  wordDropout: dropoutRateSchema.default(0.2).describe('Sets the dropout rate before the BiLSTM.'),
  channelDropout: dropoutRateSchema
    .default(0.1)
    .describe('Sets the dropout rate of entire channels before the convolutions.'),
  outputDropout: dropoutRateSchema
    .default(0.1)
    .describe('Sets the dropout rate before the two classifiers.'),
  windowWords: z
    .int()
    .min(8)
    .max(256)
    .default(64)
    .describe(
      'Sets the maximum side of the word-pair grid, from 8 to 256. A longer utterance is ' +
        'split into overlapping windows.',
    ),
  epochs: z.int().min(1).default(5).describe('Sets the number of training epochs.'),
  epochUtterances: z
    .int()
    .min(1)
    .default(4000)
    .describe(
      'Limits the number of utterances in an epoch. Each epoch draws a different uniform ' +
        'sample from a larger train split.',
    ),
  devUtterances: z
    .int()
    .min(1)
    .default(1000)
    .describe('Limits the number of utterances in an evaluation on the dev split.'),
  batchSize: z.int().min(1).default(16).describe('Sets the number of utterances in a batch.'),
  learningRate: z
    .number()
    .positive()
    .default(2e-3)
    .describe(
      'Sets the peak learning rate of AdamW, which is reached after 10% of the steps. There ' +
        'is no weight decay, and the gradient norm is clipped at 1.',
    ),
  substitution: z
    .number()
    .min(0)
    .max(1)
    .default(0.9)
    .describe('Sets the probability that augmentation replaces a value in an epoch.'),
});

export type W2nerSettings = z.infer<typeof w2nerSettingsSchema>;
