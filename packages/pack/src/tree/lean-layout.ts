/**
 * The lean layout. Encoder inputs and decoder tokens are each concatenated, so dense layers process
 * no padding. A query's sequences form one prefix tree, and each token stores its sample index, so
 * a sample's cross-attention keys and values are projected once.
 */
import { type PackedTensor, toVectorTensors } from '../packed-batch.js';
import type { PrefixTree } from './prefix-tree.js';
import type { Sample } from './samples.js';

/** A prefix tree and the encoder range that it attends to. */
export interface DecoderTree {
  readonly tree: PrefixTree;
  /** An index into the batch's samples. Trees are sorted by this index. */
  readonly sample: number;
  readonly prefixEnd: number;
}

/**
 * Creates the encoder tensors `token`, `sample` and `prefixEnd`, with one entry per encoder token.
 */
export function createEncoderTensors(samples: readonly Sample[]): PackedTensor[] {
  return toVectorTensors({
    token: samples.flatMap(({ tokens }) => tokens),
    sample: samples.flatMap(({ tokens }, index) => tokens.map(() => index)),
    prefixEnd: samples.flatMap(({ prefixEnds }) => prefixEnds),
  });
}

/**
 * The nodes of each tree from `startIndices[tree]` on (default: all), one row each: `node` (its token),
 * `nodePosition`, `nodeTree`, `nodeSample`, `nodePrefixEnd` and `nodeEnter`. Then every node of those
 * trees as a key: `keyTree`, `keyEnter` and `keyLeave`.
 */
export function createDecoderTensors(
  trees: readonly DecoderTree[],
  startIndices: readonly number[] = [],
): PackedTensor[] {
  const intervals = trees.map(({ tree }) => tree.computeIntervals());
  const collectRows = (
    selectValues: (decoderTree: DecoderTree, index: number) => readonly number[] | number,
    skip = startIndices,
  ): number[] =>
    trees.flatMap((decoderTree, index) => {
      const values = selectValues(decoderTree, index);
      const start = skip[index] ?? 0;
      return typeof values === 'number'
        ? new Array<number>(decoderTree.tree.size - start).fill(values)
        : values.slice(start);
    });
  return toVectorTensors({
    node: collectRows(({ tree }) => tree.tokens),
    nodePosition: collectRows(({ tree }) => tree.depths),
    nodeTree: collectRows((_, index) => index),
    nodeSample: collectRows(({ sample }) => sample),
    nodePrefixEnd: collectRows(({ prefixEnd }) => prefixEnd),
    nodeEnter: collectRows((_, index) => intervals[index]!.enter),
    keyTree: collectRows((_, index) => index, []),
    keyEnter: collectRows((_, index) => intervals[index]!.enter, []),
    keyLeave: collectRows((_, index) => intervals[index]!.leave, []),
  });
}
