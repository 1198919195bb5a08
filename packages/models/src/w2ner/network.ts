/** W2NER (Li et al., 2022): classifies each pair of words in a sentence. */
import {
  add,
  addBias,
  ANY,
  concat,
  createDropoutFactory,
  type Dropout,
  fill,
  filled,
  gather,
  gelu,
  input,
  lstm,
  matMul,
  multiply,
  reshape,
  scalar,
  segmentMax,
  size,
  standardize,
  type Tensor,
  transpose,
  uniformInitializer,
  weight,
} from '@slotflow/tensor';

import { Bert } from '../bert/bert.js';
import { encodeSequences } from '../bert/sequences.js';
import { FIRST_TYPE } from '../decoding/w2ner/grid.js';
import {
  DILATIONS,
  DISTANCE_BUCKET_COUNT,
  NEIGHBOUR_OFFSETS,
  REGION_COUNT,
} from '../decoding/w2ner/inputs.js';
import { dense, embed } from '../layers/dense.js';
import { groupRows, type Groups } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import type { TaggerSpec } from './spec.js';

/** Every weight's name starts with `tagger`, so that it can share a session with any tracker. */
export const ENCODER = 'taggerEncoder';
const ENCODER_DROPOUT = 0.1;
const AVERAGED_LAYERS = 4;
const EPSILON = 1e-12;

/** Returns logits, `[cells, classes]`, for the inputs from `createSentenceTensors`. */
export function computeGridLogits(
  { encoder, ontology, settings }: TaggerSpec,
  training: boolean,
): Tensor {
  const createDropout = createDropoutFactory();
  const createActiveDropout = (rate: number): Dropout => createDropout(training ? rate : 0);
  const classCount = FIRST_TYPE + ontology.types.length;
  const sentences = groupRows(declareIntegerInput('wordSentence'));

  const vectors = computeWordVectors(
    new Bert(ENCODER, encoder.sizes, createActiveDropout(ENCODER_DROPOUT)),
  );
  const words = biLstm(
    createActiveDropout(settings.wordDropout)(vectors),
    sentences,
    settings.lstmWidth,
  );
  const cells = concat(
    [
      conditionalLayerNorm(words),
      embed(
        'tagger.distance',
        declareIntegerInput('cellDistance'),
        DISTANCE_BUCKET_COUNT,
        settings.embeddingWidth,
      ),
      embed(
        'tagger.region',
        declareIntegerInput('cellRegion'),
        REGION_COUNT,
        settings.embeddingWidth,
      ),
    ],
    1,
  );
  const convolved = convolveCells(
    dropChannels(cells, sentences, createActiveDropout(settings.channelDropout)),
    settings.channels,
  );

  const applyOutputDropout = createActiveDropout(settings.outputDropout);
  const applyProjection = (name: string, x: Tensor, width: number): Tensor =>
    gelu(dense(`tagger.${name}`, applyOutputDropout(x), width));
  const [rows, columns] = ['row', 'column'].map((name) =>
    applyProjection(name, words, settings.biaffineWidth),
  );
  return add(
    dense('tagger.classes', applyProjection('hidden', convolved, settings.hiddenWidth), classCount),
    computeBiaffineLogits(rows!, columns!, sentences, classCount),
  );
}

/** Averages the last `AVERAGED_LAYERS` layers, then max-pools over each word's subwords. */
function computeWordVectors(bert: Bert): Tensor {
  const states = encodeSequences(
    bert,
    declareIntegerInput('token'),
    declareIntegerInput('sequence'),
  );
  const [first, ...others] = states.slice(-AVERAGED_LAYERS);
  const mean = multiply(add(first!, ...others), 1 / (1 + others.length));
  const subwordStates = gather(mean, declareIntegerInput('pieceToken'));
  return segmentMax(
    subwordStates,
    declareIntegerInput('pieceWord'),
    size(declareIntegerInput('wordSentence'), 0),
  );
}

function biLstm(words: Tensor, sentences: Groups, width: number): Tensor {
  // Padding follows a sentence's words in both directions, so it does not affect their states.
  const runLstm = (name: string, x: Tensor): Tensor => {
    const shape = [x.shape[1]! + width, 4 * width];
    const states = lstm(
      transpose(sentences.pad(x), [1, 0, 2]),
      weight(`tagger.${name}.weight`, shape, uniformInitializer(1 / Math.sqrt(3 * width))),
      weight(`tagger.${name}.bias`, [4 * width], filled(0)),
    );
    return sentences.unpad(transpose(states, [1, 0, 2]));
  };
  const reverseWords = (x: Tensor): Tensor => gather(x, declareIntegerInput('wordMirror'));
  return concat(
    [runLstm('forward', words), reverseWords(runLstm('backward', reverseWords(words)))],
    1,
  );
}

/**
 * Computes each cell as its normalised row word, with a gain and a shift conditioned on its column
 * word.
 */
function conditionalLayerNorm(words: Tensor): Tensor {
  const width = words.shape[1]!;
  const projectColumnWord = (name: string, initialBias: number): Tensor => {
    const linear = matMul(words, weight(`tagger.${name}.weight`, [width, width], filled(0)));
    const affine = addBias(linear, weight(`tagger.${name}.bias`, [width], filled(initialBias)));
    return gather(affine, declareIntegerInput('cellColumn'));
  };
  const normalised = gather(standardize(words, EPSILON), declareIntegerInput('cellRow'));
  return add(multiply(projectColumnWord('gain', 1), normalised), projectColumnWord('shift', 0));
}

/** Applies spatial dropout: each channel is dropped for an entire grid. */
function dropChannels(cells: Tensor, sentences: Groups, { createMask }: Dropout): Tensor {
  if (!createMask) return cells;
  const channelMask = createMask(fill([size(sentences.paddingMask, 0), cells.shape[1]!], 1));
  return multiply(
    cells,
    gather(
      channelMask,
      gather(declareIntegerInput('wordSentence'), declareIntegerInput('cellRow')),
    ),
  );
}

/**
 * Applies a 1×1 convolution, then chained depthwise 3×3 convolutions of increasing dilation, and
 * concatenates their outputs.
 */
function convolveCells(cells: Tensor, channels: number): Tensor {
  const neighbours = input('cellNeighbour', 'int32', [
    DILATIONS.length * NEIGHBOUR_OFFSETS.length,
    ANY,
  ]);
  const zeroRow = fill([1, channels], 0);
  let x = gelu(dense('tagger.channels', cells, channels));
  const outputs = DILATIONS.map((dilation, layer) => {
    const createKernelWeight = (part: string | number): Tensor =>
      weight(
        `tagger.dilated${dilation}.${part}`,
        [channels],
        uniformInitializer(1 / Math.sqrt(3 * (1 + NEIGHBOUR_OFFSETS.length))),
      );
    const padded = concat([x, zeroRow], 0);
    const taps = NEIGHBOUR_OFFSETS.map((_, tap) => {
      const indices = gather(neighbours, scalar(layer * NEIGHBOUR_OFFSETS.length + tap, 'int32'));
      return multiply(gather(padded, indices), createKernelWeight(tap));
    });
    return (x = gelu(
      addBias(add(multiply(x, createKernelWeight('centre')), ...taps), createKernelWeight('bias')),
    ));
  });
  return concat(outputs, 1);
}

/** For each cell and class, `[row, 1] · W · [column, 1]`, as one product for each sentence. */
function computeBiaffineLogits(
  rows: Tensor,
  columns: Tensor,
  sentences: Groups,
  classCount: number,
): Tensor {
  const ones = fill([size(rows, 0), 1], 1);
  const width = rows.shape[1]! + 1;
  const matrix = weight(
    'tagger.biaffine',
    [width, classCount * width],
    uniformInitializer(1 / width),
  );
  const [sentenceCount, maxLength] = [
    size(sentences.paddingMask, 0),
    size(sentences.paddingMask, 1),
  ];
  const left = reshape(sentences.pad(matMul(concat([rows, ones], 1), matrix)), [
    sentenceCount,
    ANY,
    width,
  ]);
  // [sentences, columns, rows × classes]
  const products = matMul(sentences.pad(concat([columns, ones], 1)), left, { transposeB: true });
  const padded = add(multiply(declareIntegerInput('wordSentence'), maxLength), sentences.position);
  const indices = add(
    multiply(gather(padded, declareIntegerInput('cellColumn')), maxLength),
    gather(sentences.position, declareIntegerInput('cellRow')),
  );
  return gather(reshape(products, [ANY, classCount]), indices);
}
