/**
 * BERT, and MiniLM, which has the same architecture. The caller supplies positions and the mask, so
 * the same layers support full attention, the PCE mask and a KV cache.
 */
import { add, type Dropout, type Tensor, type Tuning } from '@slotflow/tensor';
import { z } from 'zod';

import { embed, layerNorm } from '../layers/dense.js';
import { type AttentionLayout, PostNormLayers } from '../layers/post-norm.js';
import type { KeyValues } from '../layers/transformer.js';

export const bertSizesSchema = z.object({
  vocabulary: z.int().min(1),
  positions: z.int().min(1),
  segments: z.int().min(2),
  width: z.int().min(1),
  heads: z.int().min(1),
  feedForward: z.int().min(1),
  layers: z.int().min(0),
  epsilon: z.number().positive(),
});
export type BertSizes = z.infer<typeof bertSizesSchema>;

/** Each tensor is `[tokens]`, with all sequences concatenated. */
export interface BertInput {
  readonly tokens: Tensor;
  readonly positions: Tensor;
  readonly segments: Tensor;
}

export interface BertAttentionLayout extends AttentionLayout {
  /**
   * Maps a layer's projected keys and values to all keys and values that it attends to, split into
   * heads. Defaults to only splitting `rows`.
   */
  extendKeyValues?(name: string, rows: KeyValues): KeyValues;
}

export class Bert {
  private readonly layers: PostNormLayers;

  /**
   * `name` prefixes every weight name and must not contain a dot. Instances with different names
   * share no weights.
   */
  constructor(
    readonly name: string,
    readonly sizes: BertSizes,
    private readonly dropout: Dropout,
    attentionDropout?: Dropout,
  ) {
    this.layers = new PostNormLayers({ ...sizes, dropout, attentionDropout });
  }

  /**
   * Returns the hidden states, each `[tokens, width]`: the embeddings, then every layer's output.
   */
  encode(input: BertInput, layout: BertAttentionLayout): Tensor[] {
    const states = [this.embed(input)];
    for (let index = 0; index < this.sizes.layers; index++)
      states.push(this.applyLayer(index, states.at(-1)!, layout));
    return states;
  }

  embed({ tokens, positions, segments }: BertInput): Tensor {
    const { name, sizes } = this;
    const x = add(
      embed(`${name}.tokens`, tokens, sizes.vocabulary, sizes.width),
      embed(`${name}.positions`, positions, sizes.positions, sizes.width),
      embed(`${name}.segments`, segments, sizes.segments, sizes.width),
    );
    return this.dropout(layerNorm(`${name}.norm`, x, sizes.epsilon));
  }

  applyLayer(index: number, x: Tensor, layout: BertAttentionLayout): Tensor {
    const name = `${this.name}.${index}`;
    const projected = this.layers.projectKeyValues(`${name}.self`, x);
    const keyValues =
      layout.extendKeyValues?.(name, projected) ?? this.layers.splitHeads(projected, layout.groups);
    const attended = this.layers.applyAttention(`${name}.self`, x, layout, keyValues);
    return this.layers.feedForward(`${name}.feedForward`, attended);
  }
}

/** The recipe settings for fine-tuning a pretrained encoder. */
export const bertTuningSchema = z.strictObject({
  frozenLayers: z
    .int()
    .min(0)
    .default(0)
    .describe("Freezes this many of the pretrained encoder's lowest layers."),
  frozenEmbeddings: z
    .boolean()
    .default(true)
    .describe("Freezes the pretrained encoder's embeddings."),
  rate: z
    .number()
    .min(0)
    .default(0.1)
    .describe("Sets the pretrained encoder's learning rate as a fraction of `train.learningRate`."),
});
export type BertTuning = z.infer<typeof bertTuningSchema>;

/**
 * Returns the `Tuning` for the weights of the `Bert` named `name`. It returns undefined for other
 * weights.
 */
export function createBertTuning(name: string, settings: BertTuning): Tuning {
  return (weight) => {
    const [prefix, part] = weight.split('.');
    if (prefix !== name) return undefined;
    const isFrozen = /^\d+$/.test(part!)
      ? Number(part) < settings.frozenLayers
      : settings.frozenEmbeddings;
    return { rate: isFrozen ? 0 : settings.rate };
  };
}
