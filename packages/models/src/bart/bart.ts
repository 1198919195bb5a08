/**
 * BART: post-norm layers with GELU, learned positions, and tied input and output embeddings. The
 * caller supplies masks and the decoder's keys and values, so the same layers support any attention
 * layout, in training and in cached decoding.
 */
import {
  add,
  type Dropout,
  gather,
  type Initializer,
  matMul,
  type Tensor,
  weight,
} from '@slotflow/tensor';

import { createEmbeddingTable, layerNorm } from '../layers/dense.js';
import type { Groups } from '../layers/groups.js';
import { type AttentionLayout, PostNormLayers } from '../layers/post-norm.js';
import type { KeyValues } from '../layers/transformer.js';
import type { BartSizes } from './sizes.js';

const EPSILON = 1e-5;
/** BART reads position p from row p + 2. */
const POSITION_OFFSET = 2;

export const TOKEN_TABLE = 'tokens';

export interface DecoderLayout {
  readonly self: AttentionLayout;
  /**
   * Maps a layer's newly projected keys and values to all keys and values that its self-attention
   * reads.
   */
  extendSelfKeyValues(layer: number, rows: KeyValues): KeyValues;
  readonly cross: AttentionLayout;
  /** One item per layer, as returned by `projectCrossKeyValues`. */
  readonly crossKeyValues: readonly KeyValues[];
}

/**
 * Initializes position embeddings as sinusoids, so that a model trained from scratch quickly learns
 * to attend to adjacent tokens, which copying requires.
 */
function createSinusoidInitializer(width: number): Initializer {
  return (size) =>
    new Float32Array(size).map((_, index) => {
      const [position, column] = [Math.floor(index / width), index % width];
      const angle = position * 1000 ** (-(column & ~1) / width);
      return (column % 2 ? Math.cos(angle) : Math.sin(angle)) * Math.sqrt(2 / width);
    });
}

export class Bart {
  private readonly table: Tensor;
  private readonly layers: PostNormLayers;

  constructor(
    private readonly sizes: BartSizes,
    vocabulary: number,
    private readonly dropout: Dropout,
  ) {
    this.table = createEmbeddingTable(TOKEN_TABLE, vocabulary, sizes.width, sizes.width ** -0.5);
    const dropouts = { dropout, attentionDropout: dropout, activationDropout: dropout };
    this.layers = new PostNormLayers({ ...sizes, epsilon: EPSILON, ...dropouts });
  }

  /** Maps `tokens`, `[tokens]`, to encoder states, `[tokens, width]`. */
  encode(tokens: Tensor, self: AttentionLayout): Tensor {
    let x = this.embedTokens('encoder', tokens, self.groups.position);
    for (let layer = 0; layer < this.sizes.encoderLayers; layer++) {
      const name = `encoder.${layer}`;
      x = this.layers.applyAttention(
        `${name}.self`,
        x,
        self,
        this.splitHeads(this.layers.projectKeyValues(`${name}.self`, x), self.groups),
      );
      x = this.layers.feedForward(`${name}.feedForward`, x);
    }
    return x;
  }

  /**
   * Returns each decoder layer's cross-attention keys and values for `encoded`. They are computed
   * once and shared by all decoder sequences.
   */
  projectCrossKeyValues(encoded: Tensor, groups: Groups): KeyValues[] {
    return Array.from({ length: this.sizes.decoderLayers }, (_, layer) =>
      this.splitHeads(this.layers.projectKeyValues(`decoder.${layer}.cross`, encoded), groups),
    );
  }

  /** Maps `tokens`, `[tokens]`, to decoder states, `[tokens, width]`. */
  decode(tokens: Tensor, positions: Tensor, layout: DecoderLayout): Tensor {
    let x = this.embedTokens('decoder', tokens, positions);
    layout.crossKeyValues.forEach((layerKeyValues, layer) => {
      const name = `decoder.${layer}`;
      x = this.layers.applyAttention(
        `${name}.self`,
        x,
        layout.self,
        layout.extendSelfKeyValues(layer, this.layers.projectKeyValues(`${name}.self`, x)),
      );
      x = this.layers.applyAttention(`${name}.cross`, x, layout.cross, layerKeyValues);
      x = this.layers.feedForward(`${name}.feedForward`, x);
    });
    return x;
  }

  /** Maps `[rows, width]` to logits, `[rows, vocabulary]`. There is no output bias, as in EDC. */
  computeLogits(rows: Tensor): Tensor {
    return matMul(rows, this.table, { transposeB: true });
  }

  splitHeads(rows: KeyValues, groups: Groups): KeyValues {
    return this.layers.splitHeads(rows, groups);
  }

  private embedTokens(side: string, tokens: Tensor, positions: Tensor): Tensor {
    const { width, positions: maxPositions } = this.sizes;
    const positionTable = weight(
      `${side}.positions`,
      [maxPositions + POSITION_OFFSET, width],
      createSinusoidInitializer(width),
    );
    const x = add(
      gather(this.table, tokens),
      gather(positionTable, add(positions, POSITION_OFFSET)),
    );
    return this.dropout(layerNorm(`${side}.norm`, x, EPSILON));
  }
}
