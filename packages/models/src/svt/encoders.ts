/** The partly fine-tuned context encoder, and the frozen encoder of the previous state. */
import {
  add,
  atMost,
  cast,
  createDropout,
  type Dropout,
  expand,
  gather,
  multiply,
  reshape,
  subtract,
  type Tensor,
  vector,
  where,
  zerosLike,
} from '@slotflow/tensor';

import { Bert } from '../bert/bert.js';
import { groupRows, type Groups } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { type AttentionLayout, createFullLayout } from '../layers/post-norm.js';
import { MASKED, type Sequences } from '../layers/transformer.js';
import { getEncoderTuning, type SvtPacking, type SvtSettings } from './settings.js';

export const TUNED_PREFIX = 'encoder';
/**
 * The name prefix of the frozen pretrained copies of the layers that are fine-tuned under
 * `TUNED_PREFIX`.
 */
export const UNTUNED_PREFIX = 'untuned';

/**
 * The first head's score penalty per turn of distance. Each further head has a quarter of the
 * previous penalty.
 */
const RECENCY_SLOPE = 1;
const RECENCY_TURNS = 8;

/**
 * Turn-level PCE: a token attends to its turn and earlier turns, with a bias towards recent turns.
 */
function createPrefixLayout(groups: Groups, part: Tensor, heads: number): AttentionLayout {
  const parts = groups.pad(cast(part, 'float32'));
  const turnOffset = expand(subtract(expand(parts, 2), expand(parts, 1)), 1); // [windows, 1, tokens, tokens]
  const slopes = Float32Array.from(
    { length: heads },
    (_, head) => -RECENCY_SLOPE / 4 ** (head % 4),
  );
  const mask = add(multiply(where(turnOffset, '<', 0), MASKED), createFullLayout(groups).bias);
  const recency = multiply(
    atMost(turnOffset, RECENCY_TURNS),
    reshape(vector(slopes), [1, heads, 1, 1]),
  );
  return { groups, bias: add(recency, mask) };
}

/** Returns the context encoding, `[tokens, width]`. */
export function encodeContext({ bert, settings }: SvtPacking, dropout: Dropout): Tensor {
  const part = declareIntegerInput('part');
  const groups = groupRows(gather(declareIntegerInput('partWindow'), part));
  const layout =
    settings.context === 'pce'
      ? createPrefixLayout(groups, part, bert.sizes.heads)
      : createFullLayout(groups);
  const input = {
    tokens: declareIntegerInput('token'),
    segments: declareIntegerInput('segment'),
    positions: groups.position,
  };
  return new Bert(TUNED_PREFIX, bert.sizes, dropout, dropout).encode(input, layout).at(-1)!;
}

/** Encodes every token of each distinct previous state. */
export function encodeStates(packing: SvtPacking, settings: SvtSettings): Sequences {
  const { sizes } = packing.bert;
  const encoder = getEncoderTuning(packing, settings);
  const createBert = (isFrozen: boolean): Bert =>
    new Bert(isFrozen ? TUNED_PREFIX : UNTUNED_PREFIX, sizes, createDropout(0));
  const tokens = declareIntegerInput('stateToken');
  const groups = groupRows(declareIntegerInput('stateSequence'));
  const layout = createFullLayout(groups);
  const input = { tokens, positions: groups.position, segments: zerosLike(tokens) };
  let rows = createBert(encoder.frozenEmbeddings).embed(input);
  for (let layer = 0; layer < sizes.layers; layer++)
    rows = createBert(layer < encoder.frozenLayers).applyLayer(layer, rows, layout);
  return { rows, groups };
}
