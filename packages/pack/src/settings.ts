import { z } from 'zod';

export const packSettingsSchema = z.strictObject({
  batchTokens: z
    .union([z.literal('auto'), z.int().min(1)])
    .default('auto')
    .describe(
      'Sets the token budget of a training batch, including padding. `auto` is the size of ' +
        'eight average dialogs.',
    ),
  windowTokens: z
    .int()
    .min(16)
    .max(4096)
    .default(384)
    .describe(
      'Sets the context window in tokens, from 16 to 4,096. A longer dialog is split into ' +
        'overlapping windows, which bounds the cost of a live round.',
    ),
  utteranceTokens: z
    .int()
    .min(8)
    .max(2048)
    .default(512)
    .describe('Truncates an utterance to this many tokens, or to half a window if that is more.'),
  minWordDialogs: z
    .int()
    .min(1)
    .default(2)
    .describe(
      'Sets the minimum number of train dialogs that must contain a word for it to get an ' +
        'embedding.',
    ),
  minValueDialogs: z
    .int()
    .min(1)
    .default(2)
    .describe(
      'Sets the minimum number of train dialogs that must contain a value for it to be a ' +
        'candidate. Any other value must be copied from the dialog.',
    ),
  shareValues: z
    .boolean()
    .default(true)
    .describe(
      'Lets a slot copy the value of another slot, as in "the same day", if the train ' +
        'labels do so.',
    ),
  respellValues: z
    .boolean()
    .default(true)
    .describe('Corrects a misspelled value to the known value, if the train labels do so.'),
});

export type PackSettings = z.infer<typeof packSettingsSchema>;
