import { z } from 'zod';

import { TASKS } from './tree.js';

export const treeSettingsSchema = z.strictObject({
  context: z
    .enum(['pce', 'sce'])
    .default('pce')
    .describe(
      'Selects the context encoding: `pce` encodes a dialog once, and `sce` re-encodes it ' +
        'for each round with full attention.',
    ),
  target: z
    .enum(['tree', 'sequence'])
    .default('tree')
    .describe(
      'Selects the decoder target: `tree` has one sequence for each node, and `sequence` ' +
        'has one for the entire tree.',
    ),
  tasks: z
    .array(z.enum(TASKS))
    .refine((tasks) => tasks.includes('state'), 'must include state')
    .default([...TASKS])
    .describe(
      'Lists the training tasks, which must include `state`. A task without labels in the ' +
        'corpus is skipped and reported.',
    ),
  spelling: z
    .enum(['lower', 'multiwoz'])
    .default('lower')
    .describe(
      'Selects the text normalization: `lower` normalizes case and whitespace, and ' +
        "`multiwoz` adds EDC's rules for that corpus's times, numbers and act names.",
    ),
  booking: z
    .enum(['latest', 'alphabetical'])
    .default('latest')
    .describe(
      'Selects the domain of a booking act under `multiwoz` spelling: the `latest` to enter ' +
        "the state, or the last in `alphabetical` order, as in EDC's code.",
    ),
  closing: z
    .boolean()
    .default(false)
    .describe(
      'Appends a system reply to a train dialog that ends with the user, because each round ' +
        'in the EDC paper has one. The BART recipes enable this.',
    ),
  batchSize: z
    .int()
    .min(1)
    .default(1)
    .describe(
      'Sets the number of encoder inputs in a batch: dialogs under `pce`, and rounds under ' +
        '`sce`.',
    ),
});

export type TreeSettings = z.infer<typeof treeSettingsSchema>;
