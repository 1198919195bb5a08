/** W2NER's interface to the training loop: batches, a loss and initial weights. */
import type { Random } from '@slotflow/core';
import type { Mention, Ontology } from '@slotflow/label';
import {
  createSubwordLexicon,
  groupByBudget,
  type PackedBatch,
  toVectorTensors,
} from '@slotflow/pack';
import { type Tensor, variablesOf } from '@slotflow/tensor';

import { createBertTuning } from '../bert/bert.js';
import { readBert, readBertWeights } from '../bert/pretrained.js';
import { encodeGrid } from '../decoding/w2ner/grid.js';
import { createSentenceTensors, type Sentence } from '../decoding/w2ner/inputs.js';
import { createWindowReader } from '../decoding/w2ner/windows.js';
import { crossEntropy } from '../layers/cross-entropy.js';
import { declareIntegerInput } from '../layers/indices.js';
import type { Network } from '../tracker.js';
import { computeGridLogits, ENCODER } from './network.js';
import { type W2nerSettings, w2nerSettingsSchema } from './settings.js';
import type { TaggerSpec } from './spec.js';

/** The maximum number of grid cells per step, which bounds memory regardless of the batch size. */
const MAX_CELLS = 65_536;

export interface TaggedText {
  /** The id of the dialog that contains the text. */
  readonly dialog: string;
  /** The text, which contains at least one word. */
  readonly text: string;
  readonly mentions: readonly Mention[];
}

interface Sample {
  readonly dialog: string;
  readonly sentence: Sentence;
  readonly grid: Int32Array;
}

export interface TaggerTraining extends Pick<Network, 'loss' | 'loadPretrained' | 'tuning'> {
  readonly spec: TaggerSpec;
  /** The complete words in the encoder's vocabulary, most frequent first. */
  readonly lexicon: readonly string[];
  /**
   * Packs `texts` into one batch, or several if their grids exceed `MAX_CELLS`. One window is
   * sampled from a long text.
   */
  pack(texts: readonly TaggedText[], random: Random): PackedBatch[];
}

export async function prepareTaggerTraining(
  ontology: Ontology,
  overrides: Partial<W2nerSettings>,
): Promise<TaggerTraining> {
  const settings = w2nerSettingsSchema.parse(overrides);
  const spec = { settings, ontology, encoder: await readBert(settings.encoder, settings.layers) };
  const reader = createWindowReader(spec);

  function computeLoss(training: boolean): Tensor {
    return crossEntropy(computeGridLogits(spec, training), declareIntegerInput('cellClass'));
  }

  function createSample({ dialog, text, mentions }: TaggedText, random: Random): Sample {
    const window = random.pick(reader.splitWindows(text));
    const { words } = window;
    const entities = mentions
      .filter(({ start, end }) => start >= words[0]!.start && end <= words.at(-1)!.end)
      .map(({ start, end, type }) => ({
        words: [...words.keys()].filter(
          (index) => words[index]!.start >= start && words[index]!.end <= end,
        ),
        type: ontology.types.indexOf(type),
      }));
    return {
      dialog,
      sentence: reader.encodeSentence(text, window),
      grid: encodeGrid(entities, words.length),
    };
  }

  function packSamples(samples: readonly Sample[]): PackedBatch {
    const sentences = samples.map(({ sentence }) => sentence);
    const cellClass = samples.flatMap(({ grid }) => [...grid]);
    const tokens = sentences.reduce((total, { length }) => total + length, 0);
    return {
      dialogs: [...new Set(samples.map(({ dialog }) => dialog))],
      rounds: samples.length,
      tokens,
      padding: samples.length * sentences.at(-1)!.length - tokens,
      cutUtterances: 0,
      targets: cellClass.length,
      unreachable: 0,
      tensors: [
        ...createSentenceTensors(sentences, reader.tokenizer),
        ...toVectorTensors({ cellClass }),
      ],
    };
  }

  return {
    spec,
    lexicon: createSubwordLexicon(spec.encoder.subwords),
    loss: computeLoss,
    tuning: createBertTuning(ENCODER, settings.tuning),
    loadPretrained: () =>
      readBertWeights(settings.encoder, variablesOf([{ loss: computeLoss(false) }]), ENCODER),
    pack: (texts, random) =>
      groupByBudget(
        texts.map((text) => createSample(text, random)),
        [{ limit: MAX_CELLS, getSize: ({ grid }) => grid.length }],
      ).map(packSamples),
  };
}
