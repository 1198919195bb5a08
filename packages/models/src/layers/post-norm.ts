/** The post-norm layers of BERT and BART: GELU, and layer normalization after each residual sum. */
import { add, type Dropout, expand, gelu, type Tensor } from '@slotflow/tensor';

import { layerNorm } from './dense.js';
import type { Groups } from './groups.js';
import {
  feedForward,
  type KeyValues,
  mapKeyValues,
  multiHeadAttention,
  projectKeyValues,
  toAttentionMask,
} from './transformer.js';

/**
 * The grouping of rows into sequences, and their attention mask `[groups, 1 or heads, queries,
 * keys]`.
 */
export interface AttentionLayout {
  readonly groups: Groups;
  readonly bias: Tensor;
}

/** Returns a layout in which every row attends to all rows of its sequence. */
export function createFullLayout(groups: Groups): AttentionLayout {
  return { groups, bias: expand(expand(toAttentionMask(groups.paddingMask), 1), 1) };
}

export interface PostNormSettings {
  readonly heads: number;
  readonly feedForward: number;
  readonly epsilon: number;
  /** The dropout on each sublayer's output. */
  readonly dropout: Dropout;
  readonly attentionDropout?: Dropout | undefined;
  readonly activationDropout?: Dropout | undefined;
}

export class PostNormLayers {
  constructor(private readonly settings: PostNormSettings) {}

  /** Projects `rows` to keys and values, not yet split into heads. */
  projectKeyValues(name: string, rows: Tensor): KeyValues {
    return projectKeyValues(name, rows, { valueBias: true });
  }

  splitHeads(rows: KeyValues, groups: Groups): KeyValues {
    return mapKeyValues(rows, (x) => groups.splitHeads(x, this.settings.heads));
  }

  /**
   * Applies attention, the residual connection and normalization. `keyValues` must already be split
   * into heads.
   */
  applyAttention(
    name: string,
    rows: Tensor,
    { groups, bias }: AttentionLayout,
    keyValues: KeyValues,
  ): Tensor {
    const { heads, attentionDropout: dropout } = this.settings;
    const sublayerOutput = multiHeadAttention(name, { rows, groups }, keyValues, {
      heads,
      bias,
      dropout,
    });
    return this.addAndNormalize(name, rows, sublayerOutput);
  }

  feedForward(name: string, x: Tensor): Tensor {
    const { feedForward: hiddenSize, activationDropout } = this.settings;
    const applyActivation = (y: Tensor): Tensor => activationDropout?.(gelu(y)) ?? gelu(y);
    return this.addAndNormalize(name, x, feedForward(name, x, hiddenSize, applyActivation));
  }

  private addAndNormalize(name: string, x: Tensor, sublayerOutput: Tensor): Tensor {
    const { dropout, epsilon } = this.settings;
    return layerNorm(`${name}.norm`, add(x, dropout(sublayerOutput)), epsilon);
  }
}
