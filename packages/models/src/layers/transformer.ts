import {
  attention,
  type Dropout,
  expand,
  multiply,
  range,
  relu,
  type Size,
  subtract,
  type Tensor,
  where,
} from '@slotflow/tensor';

import { dense } from './dense.js';
import type { Groups } from './groups.js';

/**
 * An additive mask value that makes an attention weight 0. It is finite so that a fully masked row
 * does not produce NaN.
 */
export const MASKED = -1e9;

/** Returns 0 where `isVisible` is 1, and MASKED where it is 0. */
export function toAttentionMask(isVisible: Tensor): Tensor {
  return multiply(subtract(isVisible, 1), -MASKED);
}

/** Rows `[rows, width]`, and their grouping into sequences. */
export interface Sequences {
  readonly rows: Tensor;
  readonly groups: Groups;
}

export interface AttentionOptions {
  readonly heads: number;
  /** Added to the attention scores, `[groups, heads or 1, queries, keys]`. Includes the mask. */
  readonly bias?: Tensor;
  /**
   * A position encoding, such as rotary embeddings, for the projected queries. The caller applies
   * it to the keys.
   */
  readonly encodePositions?: (x: Tensor) => Tensor;
  /** The dropout on the attention weights. */
  readonly dropout?: Dropout;
}

/**
 * Keys and values: `[rows, width]` after projection, and `[groups, heads, length, width / heads]`
 * after splitting into heads.
 */
export interface KeyValues {
  readonly keys: Tensor;
  readonly values: Tensor;
}

/** Multi-head attention from each sequence of `from` to its keys and values. */
export function multiHeadAttention(
  name: string,
  from: Sequences,
  { keys, values }: KeyValues,
  { heads, bias, encodePositions = (x) => x, dropout }: AttentionOptions,
): Tensor {
  const width = from.rows.shape[1]!;
  const queries = multiply(dense(`${name}.query`, from.rows, width), (width / heads) ** -0.5);
  const attended = attention(
    from.groups.splitHeads(encodePositions(queries), heads),
    keys,
    values,
    bias,
    dropout,
  );
  return dense(`${name}.out`, from.groups.joinHeads(attended), width);
}

/**
 * Projects `rows` to keys and values. Keys have no bias, because it would add a constant to all of
 * a query's scores. A value bias is redundant with the output bias, so only pretrained weights need
 * `valueBias`.
 */
export function projectKeyValues(
  name: string,
  rows: Tensor,
  { valueBias = false } = {},
): KeyValues {
  const width = rows.shape[1]!;
  return {
    keys: dense(`${name}.key`, rows, width, { bias: false }),
    values: dense(`${name}.value`, rows, width, { bias: valueBias }),
  };
}

export function mapKeyValues(
  { keys, values }: KeyValues,
  transform: (x: Tensor, part: keyof KeyValues) => Tensor,
): KeyValues {
  return { keys: transform(keys, 'keys'), values: transform(values, 'values') };
}

/** Multi-head attention from each sequence of `from` to the same sequence of `to`. */
export function applyAttention(
  name: string,
  from: Sequences,
  to: Sequences,
  options: Omit<AttentionOptions, 'encodePositions'>,
): Tensor {
  const keyValues = mapKeyValues(projectKeyValues(name, to.rows), (x) =>
    to.groups.splitHeads(x, options.heads),
  );
  return multiHeadAttention(name, from, keyValues, options);
}

export function feedForward(
  name: string,
  x: Tensor,
  hiddenSize: number,
  activation = relu,
): Tensor {
  return dense(`${name}.out`, activation(dense(`${name}.in`, x, hiddenSize)), x.shape[1]!);
}

/**
 * Returns a mask that is 0 for the keys before each query's `prefixEnd`, `[groups, queries]`, and
 * MASKED for the rest.
 */
export function createPrefixMask(prefixEnd: Tensor, keyCount: Size): Tensor {
  return multiply(where(expand(expand(range(keyCount), 0), 0), '>=', expand(prefixEnd, 2)), MASKED);
}
