/**
 * EDC (Effective and Efficient Dialog Comprehension): BART encodes a dialog once under the PCE mask, and
 * generates each round's state and acts as trees, one short sequence for each node.
 */
import {
  createBytePairLexicon,
  createBytePairTokenizer,
  createRestorer,
  fitsSample,
  fitTreePacking,
  Grammar,
  packTrees,
  treePackingSchema,
  treeSettingsSchema,
} from '@slotflow/pack';
import { createDropout, variablesOf } from '@slotflow/tensor';
import { z } from 'zod';

import { Bart } from '../bart/bart.js';
import {
  readBartPairs,
  readBartSizes,
  readBartWeights,
  resolveBartFiles,
} from '../bart/pretrained.js';
import { bartSizesSchema } from '../bart/sizes.js';
import { createEdcDecoder } from '../decoding/edc/decoder.js';
import type { Tracker } from '../tracker.js';
import { traceDecodingPrograms, traceTeacherForcing } from './graphs.js';

const SCRATCH_MERGES = 2000;

const packSchema = treeSettingsSchema.extend({
  backbone: z
    .union([z.string().min(1), bartSizesSchema])
    .default('facebook/bart-base')
    .describe(
      'Names a pretrained BART model, by hub name or as a directory with `config.json`, ' +
        '`tokenizer.json` and safetensors weights. A mapping of sizes trains a model from ' +
        'scratch instead.',
    ),
});
const modelSchema = z.strictObject({
  dropout: z
    .number()
    .min(0)
    .lt(1)
    .default(0.1)
    .describe('Sets the dropout rate of residuals, attention weights and activations.'),
});
const packingSchema = z.object({
  pretrained: z.string().optional(),
  sizes: bartSizesSchema,
  ...treePackingSchema.shape,
});

type EdcPacking = z.infer<typeof packingSchema>;

export const edc: Tracker<z.infer<typeof packSchema>, z.infer<typeof modelSchema>, EdcPacking> = {
  packSchema,
  modelSchema,
  packingSchema,
  // Byte-pair encoding covers any text and every weight is transferred, so no pretrained file is
  // needed.
  heritage: {
    getSettings: ({ sizes, settings }) => ({ ...settings, backbone: sizes }),
    getBackbone: ({ sizes }) => sizes,
    merge: ({ bytePairs }, fitted) => ({ ...fitted, bytePairs, pretrained: undefined }),
  },
  pack: packTrees,
  getLexicon: ({ pretrained, bytePairs }) =>
    pretrained ? createBytePairLexicon(bytePairs) : undefined,
  resolveFiles: async ({ backbone }, options) =>
    typeof backbone === 'string' ? resolveBartFiles(backbone, options) : [],

  getNotes({ settings: { tasks, context } }, { tasks: requestedTasks }) {
    const droppedTasks = requestedTasks.filter(
      (task) => !tasks.includes(task) && !(context === 'sce' && task === 'systemActs'),
    );
    if (droppedTasks.length === 0) return [];
    return [
      `The train split has no ${droppedTasks.join(' or ')}, so the model is trained on ${tasks.length > 1 ? tasks.join(' and ') : 'the state alone'}.`,
    ];
  },

  async fit(train, ontology, { backbone, ...settings }) {
    // Throws early if two slot names are equal after normalization.
    createRestorer(ontology, [], settings);
    const pretrained = typeof backbone === 'string' ? backbone : undefined;
    const sizes = typeof backbone === 'string' ? await readBartSizes(backbone) : backbone;
    const bytePairs = pretrained ? await readBartPairs(pretrained) : SCRATCH_MERGES;
    return {
      pretrained,
      sizes,
      ...(await fitTreePacking(train, {
        settings,
        positions: sizes.positions,
        bytePairs,
        ontology,
      })),
    };
  },

  network(ontology, packing, { dropout }) {
    const { sizes, pretrained, settings } = packing;
    const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
    const restorer = createRestorer(ontology, packing.actNames, settings);
    const createBart = (rate: number): Bart => new Bart(sizes, grammar.size, createDropout(rate));
    const evaluationGraph = traceTeacherForcing(createBart(0));
    const programs = traceDecodingPrograms(createBart(0), sizes);
    return {
      loss: (training) =>
        (training ? traceTeacherForcing(createBart(dropout)) : evaluationGraph).loss,
      traceAccuracy: () => evaluationGraph.accuracy,
      loadPretrained: async (seed) =>
        pretrained ? readBartWeights(pretrained, variablesOf([evaluationGraph]), seed) : {},
      fitsUtterance: (text) => fitsSample(text, grammar, packing),
      predictsActs: settings.tasks.length > 1,
      programs: [programs.begin, programs.extend],
      decode: createEdcDecoder(ontology, { grammar, restorer, packing }, programs),
    };
  },
};
