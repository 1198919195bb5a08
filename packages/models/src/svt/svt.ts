/**
 * SVT-DST: each slot attends to the dialog, with a bias towards the turns that are marked with its
 * value type, and to the previous state. A gate fuses the two outputs, slot self-attention follows,
 * and each slot selects the candidate value with the nearest frozen embedding.
 */
import { formatSlotLabel, InputError, quoteText } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';
import {
  createSubwordTokenizer,
  formatValueText,
  listCandidates,
  packRounds,
  selectPretrainedParts,
} from '@slotflow/pack';
import { createDropout, variablesOf } from '@slotflow/tensor';

import { createBertTuning } from '../bert/bert.js';
import { readBert, readBertWeights, resolveBertFiles } from '../bert/pretrained.js';
import { createSvtDecoder, MAX_BATCH_DIALOGS } from '../decoding/svt/decoder.js';
import type { Tracker } from '../tracker.js';
import { layOutCandidates } from './candidate-scores.js';
import { TUNED_PREFIX, UNTUNED_PREFIX } from './encoders.js';
import { encodeVectors, getVectorTexts } from './frozen-vectors.js';
import { SvtGraphs, tracePredictionPrograms } from './graphs.js';
import {
  getEncoderTuning,
  type SvtPack,
  type SvtPacking,
  svtPackingSchema,
  svtPackSchema,
  type SvtSettings,
  svtSettingsSchema,
} from './settings.js';

/**
 * The number of copies that training stores of a candidate's vector and of its score in each round
 * of a batch.
 */
const TRAINING_COPY_COUNT = 8;

function checkMemory({ slots }: Ontology, packing: SvtPacking, maxMegabytes: number): void {
  const counts = packing.candidates.map(({ length }) => length - 1);
  const total = counts.reduce((a, b) => a + b, 0);
  const floatsPerCandidate =
    packing.bert.sizes.width + Math.max(MAX_BATCH_DIALOGS, packing.settings.batchRounds);
  const megabytes = Math.ceil((total * TRAINING_COPY_COUNT * floatsPerCandidate * 4) / 2 ** 20);
  if (megabytes <= maxMegabytes) return;
  const largestSlot = counts.indexOf(Math.max(...counts));
  throw new InputError({
    cause: `svt scores every candidate value, and these ${total} would take ${megabytes} MB, above the ${maxMegabytes} of pack.candidateMegabytes; the slot ${quoteText(formatSlotLabel(slots[largestSlot]!))} has ${counts[largestSlot]} of them`,
    remedy: 'Use the recipe `quick`, which copies values from the text, or raise that limit.',
  });
}

export const svt: Tracker<SvtPack, SvtSettings, SvtPacking> = {
  packSchema: svtPackSchema,
  modelSchema: svtSettingsSchema,
  packingSchema: svtPackingSchema,
  heritage: {
    getSettings: ({ bert, settings }) => ({
      ...settings,
      backbone: bert.model,
      layers: bert.sizes.layers,
    }),
    getBackbone: ({ bert }) => [bert.sizes, selectPretrainedParts(bert.subwords)],
  },
  pack: packRounds,
  resolveFiles: ({ backbone }, options) => resolveBertFiles(backbone, options),

  getNotes({ bert, candidates }, _, { slots }) {
    const { encode } = createSubwordTokenizer(bert.subwords);
    const collisionCount = candidates.reduce(
      (sum, slotCandidates) =>
        sum +
        slotCandidates.length -
        new Set(slotCandidates.map((v) => encode(formatValueText(v)).join())).size,
      0,
    );
    const notes: string[] = [];
    if (collisionCount > 0) {
      notes.push(
        `${collisionCount} candidate values have the same tokens as another of their slot, and are indistinguishable from it. If there are many, use a backbone for the corpus's language.`,
      );
    }
    const sensitiveSlots = slots.filter(({ sensitive }) => sensitive).map(formatSlotLabel);
    if (sensitiveSlots.length > 0) {
      notes.push(
        `svt cannot fill the sensitive slots ${sensitiveSlots.map(quoteText).join(', ')}, whose values are never stored. Use the recipe \`quick\`, which copies values from the text.`,
      );
    }
    return notes;
  },

  async fit(_train, ontology, { backbone, layers, candidateMegabytes, ...settings }, heldOut = {}) {
    const packing = {
      settings,
      bert: await readBert(backbone, layers),
      candidates: await listCandidates(
        ontology,
        settings.candidates === 'all' ? Object.values(heldOut) : [],
      ),
    };
    checkMemory(ontology, packing, candidateMegabytes);
    return packing;
  },

  network(ontology, packing, settings) {
    const { model, sizes } = packing.bert;
    if (sizes.width % settings.heads !== 0) {
      throw new InputError({
        cause: `model.heads is ${settings.heads}, which does not divide the backbone's width of ${sizes.width}`,
        remedy: 'Set model.heads to a divisor of that width.',
      });
    }
    const texts = getVectorTexts(ontology, packing);
    const layout = layOutCandidates(packing.candidates, texts.values);
    const config = { ontology, packing, settings, texts, layout };
    const decoder = createSvtDecoder(config, tracePredictionPrograms(config));
    const getEncoderWeightTuning = createBertTuning(
      TUNED_PREFIX,
      getEncoderTuning(packing, settings),
    );
    const { oracle, candidates } = packing.settings;
    return {
      ...decoder,
      loss: (training) =>
        new SvtGraphs(config, createDropout(training ? settings.dropout : 0)).computeLoss(),
      loadPretrained: async () => ({
        ...(await encodeVectors(packing, texts, settings.vectors)),
        ...(await readBertWeights(
          model,
          variablesOf(decoder.programs),
          TUNED_PREFIX,
          UNTUNED_PREFIX,
        )),
      }),
      // As in STAR, only the encoder's weights decay.
      tuning: (name) =>
        name.startsWith(`${UNTUNED_PREFIX}.`)
          ? { rate: 0 }
          : (getEncoderWeightTuning(name) ?? { decay: 0 }),
      getRowNames: () => texts,
      oracle,
      caveats: [
        ...(oracle ? ['oracle'] : []),
        ...(candidates === 'all' ? ['all-splits candidates'] : []),
      ],
    };
  },
};
