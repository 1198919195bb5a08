import { z } from 'zod';

export const labelSettingsSchema = z.strictObject({
  types: z
    .record(z.string(), z.string().min(1))
    .default({})
    .describe(
      'Maps a `domain.slot` to its value type. By default, slots whose values overlap share ' +
        'a type.',
    ),
  open: z
    .record(z.string(), z.boolean())
    .default({})
    .describe(
      'Maps a `domain.slot` to whether it is an open-vocabulary slot, for which training ' +
        'generates synthetic names. By default, this is inferred from the train split.',
    ),
  sensitive: z
    .record(z.string(), z.boolean())
    .default({})
    .describe(
      'Maps a `domain.slot` to whether it is sensitive, so that its values are only copied ' +
        'from the dialog and never stored.',
    ),
  tagger: z
    .enum(['ontology', 'w2ner', 'none'])
    .default('ontology')
    .describe('Selects the tagger that finds value mentions: `ontology`, `w2ner` or `none`.'),
  sampling: z
    .boolean()
    .default(true)
    .describe('Marks a round with a value type only if the mention is new to the dialog.'),
});

export type LabelSettings = z.infer<typeof labelSettingsSchema>;
