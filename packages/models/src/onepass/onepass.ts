/**
 * onepass combines EDC's prefix encoding with SVT-DST's value types. It generates no text, so a
 * dialog needs one forward pass: encoder.ts, then choices.ts, then loss.ts or ../decoding/onepass.
 */
import { DONTCARE } from '@slotflow/core';
import { getWordKeys } from '@slotflow/label';
import {
  createSubwordLexicon,
  fitPacking,
  getMaxUtteranceTokens,
  packDialogs,
  selectPretrainedParts,
} from '@slotflow/pack';
import { add, createDropout, replicateGraph, variablesOf } from '@slotflow/tensor';

import { readBert, resolveBertFiles } from '../bert/pretrained.js';
import { createBatchDecoder } from '../decoding/onepass/batch-decoder.js';
import { createIncrementalDecoder } from '../decoding/onepass/incremental-decoder.js';
import { fitNovelty } from '../decoding/onepass/novelty.js';
import { createWindowDecoder } from '../decoding/onepass/window-decoder.js';
import type { Tracker } from '../tracker.js';
import { loadBackboneWeights } from './backbone.js';
import { scoreChoices } from './choices.js';
import { traceChoices, traceIncrementalGraph } from './graphs.js';
import { computeChoiceLoss } from './loss.js';
import { getListedValues, getRowNames, getSlotTexts } from './schema.js';
import {
  type OnepassPacking,
  onepassPackingSchema,
  onepassPackSchema,
  type OnepassPackSettings,
  type OnepassSettings,
  onepassSettingsSchema,
} from './settings.js';
import { selectAllTokens } from './token-selection.js';
import { createTuning } from './tuning.js';

/** The minimum slot count at which `gate: auto` enables the gate for a multi-domain schema. */
const MIN_GATED_SLOTS = 24;

export const onepass: Tracker<OnepassPackSettings, OnepassSettings, OnepassPacking> = {
  packSchema: onepassPackSchema,
  modelSchema: onepassSettingsSchema,
  packingSchema: onepassPackingSchema,
  heritage: {
    getSettings: ({ backbone, windowTokens, utteranceTokens, novelty }) => ({
      backbone: backbone?.model ?? null,
      backboneLayers: backbone?.sizes.layers ?? null,
      windowTokens,
      utteranceTokens: utteranceTokens ?? windowTokens >> 1,
      weighNewValues: novelty !== undefined,
    }),
    getBackbone: ({ backbone, subwords }) => [
      backbone?.sizes,
      subwords && selectPretrainedParts(subwords),
    ],
    merge(basePacking, newPacking, { slots }) {
      // A migrated ontology lists sensitive values, and the base model's vocabulary contains their
      // words.
      const sensitiveValues = slots.flatMap(({ sensitive, values }) => (sensitive ? values : []));
      const privateWords = new Set(sensitiveValues.flatMap(([value]) => getWordKeys(value)));
      const baseWords = basePacking.vocabulary.filter((word) => !privateWords.has(word));
      return { ...newPacking, vocabulary: [...new Set([...newPacking.vocabulary, ...baseWords])] };
    },
  },
  resolveFiles: async ({ backbone }, options) =>
    backbone ? resolveBertFiles(backbone, options) : [],
  pack: packDialogs,
  getLexicon: ({ subwords }) => subwords && createSubwordLexicon(subwords),
  withWords: (packing, words) =>
    packing.backbone
      ? packing
      : { ...packing, vocabulary: [...new Set([...packing.vocabulary, ...words])] },
  withCalibration: (packing, calibration) => ({ ...packing, calibration }),

  async fit(train, ontology, overrides, { dev } = {}) {
    const { backbone, backboneLayers, gate, weighNewValues, ...settings } =
      onepassPackSchema.parse(overrides);
    const { slots } = ontology;
    const isLarge =
      slots.length >= MIN_GATED_SLOTS && slots.some((slot) => slot.domain !== slots[0]!.domain);
    const fitted = await fitPacking(train, ontology, settings);
    const packing = {
      ...fitted,
      // Generated dialogs contain dontcare, even for a slot that never has that value in the train
      // split.
      listed: fitted.listed.map((values) => [...new Set([...values, DONTCARE])]),
      gate: gate === 'auto' ? isLarge : gate,
      ...(weighNewValues && dev && { novelty: await fitNovelty(dev, ontology) }),
    };
    if (!backbone) return packing;
    const { subwords, ...bert } = await readBert(backbone, backboneLayers ?? undefined);
    return { ...packing, vocabulary: [], backbone: bert, subwords };
  },

  network(ontology, packing, settings) {
    const config = { ontology, packing, settings };
    const { backbone, subwords } = packing;
    const windowDecoder = createWindowDecoder(config);
    const program = traceChoices(config, selectAllTokens);
    const replicas = replicateGraph(program);
    const maxTokens = Math.min(getMaxUtteranceTokens(packing), packing.segmentTokens ?? Infinity);
    return {
      fitsUtterance: (text) => text.length < maxTokens || getWordKeys(text).length < maxTokens,
      loss(training) {
        const dropout = createDropout(training ? settings.dropout : 0);
        const scored = scoreChoices(config, {
          selectTokens: selectAllTokens,
          dropout,
          hasTargets: true,
        });
        const loss = computeChoiceLoss(scored, ontology.slots.length, packing.spanTokens);
        return scored.gate.loss ? add(loss, scored.gate.loss) : loss;
      },
      loadPretrained: async () =>
        backbone
          ? loadBackboneWeights({ ...backbone, subwords: subwords! }, variablesOf([program]), {
              slot: getSlotTexts(ontology),
              listed: getListedValues(config),
            })
          : {},
      tuning: createTuning(config),
      getRowNames: () => getRowNames(config),
      programs: replicas.programs,
      createIncrementalDecoder: () =>
        createIncrementalDecoder(windowDecoder, traceIncrementalGraph(config)),
      decode: createBatchDecoder(windowDecoder, replicas),
    };
  },
};
