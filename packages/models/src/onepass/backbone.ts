/**
 * A pretrained encoder that feeds onepass's encoder. It uses the same windows and the same PCE
 * mask.
 */
import {
  atMost,
  cast,
  divide,
  type Dropout,
  expand,
  filled,
  gather,
  type HostTensors,
  onesLike,
  rmsNorm,
  segmentSum,
  size,
  type Tensor,
  type Variable,
  weight,
  zerosLike,
} from '@slotflow/tensor';

import { Bert, type BertSizes } from '../bert/bert.js';
import { type PretrainedBert, readBertWeights } from '../bert/pretrained.js';
import { encodeTexts } from '../bert/sequences.js';
import { dense } from '../layers/dense.js';
import { declareIntegerInput } from '../layers/indices.js';
import {
  appendKvCache,
  computeHeadBias,
  computeRelativePositions,
  type TokenSelection,
} from './token-selection.js';

export const BACKBONE = 'bert';

/**
 * Positions restart in each utterance, as in the encoder's pretraining sentences, so they do not
 * limit the window length. This attention penalty per utterance of distance distinguishes the
 * utterances.
 */
const RECENCY = [1];

/** Returns the mean of the subword states of each computed token: `[tokens, width]`. */
export function encodeSubwords(
  sizes: BertSizes,
  selection: TokenSelection,
  width: number,
  dropout: Dropout,
  wholeUtterance = false,
): Tensor {
  const [subword, token, speaker] = [
    declareIntegerInput('piece'),
    declareIntegerInput('pieceToken'),
    declareIntegerInput('speaker'),
  ];
  const states = new Bert(BACKBONE, sizes, dropout).encode(
    {
      tokens: subword,
      positions: atMost(declareIntegerInput('piecePosition'), sizes.positions - 1),
      segments: zerosLike(subword),
    },
    {
      groups: selection.groups,
      bias: computeHeadBias(computeRelativePositions(selection), 1, RECENCY),
      extendKeyValues: (name, keyValues) => appendKvCache(selection, name, keyValues, sizes.heads),
    },
  );
  const sumPerToken = (x: Tensor): Tensor => segmentSum(x, token, size(speaker, 0));
  const counts = cast(expand(sumPerToken(onesLike(token)), 1), 'float32');
  const linked = wholeUtterance
    ? gather(states.at(-1)!, declareIntegerInput('linkPiece'))
    : states.at(-1)!;
  return dense('backbone', rmsNorm(divide(sumPerToken(linked), counts)), width);
}

/**
 * Projects the frozen pretrained embeddings of the texts of one `kind`, at the indices `rows`:
 * `[rows, width]`.
 */
export function embedText(
  kind: string,
  shape: [texts: number, encoderWidth: number],
  rows: Tensor,
  width: number,
): Tensor {
  const encoded = weight(`${kind}.text`, shape, filled(0), { trainable: false });
  return dense(`${kind}.meaning`, rmsNorm(gather(encoded, rows)), width, { bias: false });
}

/** Loads the pretrained encoder's weights, and computes its embeddings of `texts` for each kind. */
export async function loadBackboneWeights(
  bert: PretrainedBert,
  variables: readonly Variable[],
  texts: Readonly<Record<string, readonly string[]>>,
): Promise<HostTensors> {
  const weights = { ...(await readBertWeights(bert.model, variables, BACKBONE)) };
  for (const [kind, kindTexts] of Object.entries(texts))
    weights[`${kind}.text`] = await encodeTexts(bert, kindTexts, 'mean');
  return weights;
}
