import { type RowInput, toBatches } from '@slotflow/core';
import {
  getWordKeys,
  isBooleanOrDontcare,
  type LabelledDialog,
  labelledTable,
  type Ontology,
  PublicWordCounter,
} from '@slotflow/label';
import { z } from 'zod';

import { type PackSettings, packSettingsSchema } from './settings.js';
import { SlotStatistics } from './slot-statistics.js';
import { subwordsSchema } from './subwords.js';

const DIALOGS_PER_BATCH = 8;
const MAX_VOCABULARY_SIZE = 30_000;
const SPAN_TOKENS = { min: 10, sensitive: 24, max: 48 };
/**
 * The lower bound of `segmentTokens`, which is otherwise the token count of the longest train
 * utterance.
 */
const MIN_SEGMENT_TOKENS = 64;

export const packingSchema = z.object({
  vocabulary: z.array(z.string()),
  /** For each slot of the ontology, the values that can be chosen without copying. */
  listed: z.array(z.array(z.string())),
  /** For each slot, the indices of the slots whose value it can copy. */
  sources: z.array(z.array(z.int().min(0))).optional(),
  /** For each slot, whether spacing and punctuation variants map to the known value. */
  respelt: z.array(z.boolean()).optional(),
  /** For each slot, whether typos map to the known value. */
  typos: z.array(z.boolean()).optional(),
  /** The maximum token count of a copied value. */
  spanTokens: z.int().min(1),
  batchTokens: z.int().min(1),
  windowTokens: z.int().min(16),
  utteranceTokens: z.int().min(8).optional(),
  /** The token count above which prediction splits an utterance into sentences. */
  segmentTokens: z.int().min(8).optional(),
  /** Set if the model has a pretrained encoder. */
  subwords: subwordsSchema.optional(),
});

/** The packing parameters fitted on the train split, apart from the ontology. */
export type Packing = z.infer<typeof packingSchema>;

/** Fits the vocabulary and sizes in one pass. Only dialogs of the train split are read. */
export async function fitPacking(
  dialogs: RowInput<LabelledDialog>,
  ontology: Ontology,
  overrides: Partial<PackSettings> = {},
): Promise<Packing> {
  const settings = packSettingsSchema.parse(overrides);
  const publicWords = new PublicWordCounter(ontology.slots);
  let [count, tokens, segmentTokens] = [0, 0, MIN_SEGMENT_TOKENS];
  const slotStatistics = new SlotStatistics(ontology);
  for await (const dialog of labelledTable.rows(toBatches(labelledTable, dialogs))) {
    const { split, turns } = dialog;
    if (split !== 'train') continue;
    const utterances = turns.map(({ text }) => getWordKeys(text));
    for (const { length } of utterances) segmentTokens = Math.max(segmentTokens, length + 1);
    const words = utterances.flat();
    publicWords.addDialog(dialog, words);
    tokens += Math.min(words.length + turns.length, settings.windowTokens);
    count++;
    if (settings.shareValues || settings.respellValues) slotStatistics.add(dialog);
  }
  const longestValue = ontology.slots
    .flatMap(({ values }) => values)
    .reduce((longest, [value]) => Math.max(longest, getWordKeys(value).length), 0);
  // The ontology has no sensitive values to measure, and an email address has many tokens.
  const minSpanTokens =
    SPAN_TOKENS[ontology.slots.some((slot) => slot.sensitive) ? 'sensitive' : 'min'];
  return {
    vocabulary: publicWords
      .rankPublicWords()
      .filter(([, dialogCount]) => dialogCount >= settings.minWordDialogs)
      .slice(0, MAX_VOCABULARY_SIZE)
      .map(([word]) => word),
    listed: ontology.slots.map(({ values }) =>
      values
        .filter(
          ([value, dialogCount]) =>
            dialogCount >= settings.minValueDialogs || isBooleanOrDontcare(value),
        )
        .map(([value]) => value),
    ),
    ...(settings.shareValues && { sources: slotStatistics.inferSources() }),
    ...(settings.respellValues && slotStatistics.inferRespelling()),
    spanTokens: Math.min(Math.max(longestValue + 2, minSpanTokens), SPAN_TOKENS.max),
    batchTokens:
      settings.batchTokens === 'auto'
        ? Math.max(1, Math.ceil((DIALOGS_PER_BATCH * tokens) / Math.max(1, count)))
        : settings.batchTokens,
    windowTokens: settings.windowTokens,
    utteranceTokens: settings.utteranceTokens,
    segmentTokens,
  };
}
