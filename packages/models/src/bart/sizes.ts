import { z } from 'zod';

export const bartSizesSchema = z
  .strictObject({
    width: z
      .int()
      .min(8)
      .default(128)
      .describe('Sets the hidden size, which must be a multiple of the number of heads.'),
    heads: z.int().min(1).default(4).describe('Sets the number of attention heads.'),
    feedForward: z
      .int()
      .min(8)
      .default(384)
      .describe('Sets the intermediate size of the feed-forward layers.'),
    encoderLayers: z.int().min(1).default(2).describe('Sets the number of encoder layers.'),
    decoderLayers: z.int().min(1).default(2).describe('Sets the number of decoder layers.'),
    positions: z
      .int()
      .min(32)
      .default(1024)
      .describe('Sets the maximum length of an encoder input or a decoder sequence, in tokens.'),
  })
  .refine(({ width, heads }) => width % heads === 0, {
    path: ['width'],
    message: 'must be a multiple of the number of heads',
  });

export type BartSizes = z.infer<typeof bartSizesSchema>;
