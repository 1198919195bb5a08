import { z } from 'zod';

export const roundSettingsSchema = z.strictObject({
  context: z
    .enum(['sce', 'pce'])
    .default('sce')
    .describe(
      'Selects the context encoding: `sce` re-encodes the history for each round with full ' +
        'attention, and `pce` encodes a dialog once.',
    ),
  previous: z
    .enum(['text', 'value'])
    .default('text')
    .describe(
      'Selects the encoding of the previous state: `text` encodes one sequence that every ' +
        'slot attends to, and `value` gives each slot the embedding of its previous value.',
    ),
  candidates: z
    .enum(['train', 'all'])
    .default('train')
    .describe(
      'Selects the splits that supply candidate values: `train`, or `all`, which also reads ' +
        'the dev and test labels.',
    ),
  oracle: z
    .boolean()
    .default(false)
    .describe('Marks each round with the value types of the slots whose gold value changes in it.'),
  batchRounds: z
    .int()
    .min(1)
    .max(128)
    .default(16)
    .describe(
      'Sets the number of rounds in a training batch, up to 128. It is reduced if rounds × ' +
        'slots would exceed 8,192. A window with more rounds forms one batch.',
    ),
  hideState: z
    .number()
    .min(0)
    .max(1)
    .default(0)
    .describe('Sets the probability that training masks a filled slot of the previous state.'),
});

export type RoundSettings = z.infer<typeof roundSettingsSchema>;
