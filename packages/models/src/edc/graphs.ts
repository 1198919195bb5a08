/** BART over the lean layout: the teacher-forced pass, and the two programs of cached decoding. */
import {
  ANY,
  argMax,
  type Cache,
  cache,
  concat,
  constant,
  expand,
  gather,
  groupDependencies,
  logSoftmax,
  multiply,
  type Program,
  rowMax,
  size,
  type Tensor,
  where,
} from '@slotflow/tensor';

import type { Bart, DecoderLayout } from '../bart/bart.js';
import type { BartSizes } from '../bart/sizes.js';
import { crossEntropy, mean } from '../layers/cross-entropy.js';
import { groupRows, type Groups } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import {
  createPrefixMask,
  type KeyValues,
  mapKeyValues,
  toAttentionMask,
} from '../layers/transformer.js';

function encodeSamples(bart: Bart): KeyValues[] {
  const groups = groupRows(declareIntegerInput('sample'));
  const bias = expand(
    createPrefixMask(groups.pad(declareIntegerInput('prefixEnd')), size(groups.paddingMask, 1)),
    1,
  );
  return bart.projectCrossKeyValues(
    bart.encode(declareIntegerInput('token'), { groups, bias }),
    groups,
  );
}

/** Lets each node attend to itself and its ancestors: `[trees, 1, nodes, keys]`. */
function createAncestorMask(nodes: Groups, keys: Groups): Tensor {
  const enter = expand(nodes.pad(declareIntegerInput('nodeEnter')), 2);
  const padKeyInput = (name: string): Tensor => expand(keys.pad(declareIntegerInput(name)), 1);
  const isAncestor = multiply(
    where(enter, '>=', padKeyInput('keyEnter')),
    where(enter, '<', padKeyInput('keyLeave')),
  );
  return expand(toAttentionMask(multiply(isAncestor, expand(keys.paddingMask, 1))), 1);
}

/**
 * Returns logits for the rows in `scoredNode`. `getKeyValues` maps a layer's node rows to one row
 * for each key.
 */
function decodeNodes(
  bart: Bart,
  crossMemories: readonly KeyValues[],
  getKeyValues: DecoderLayout['extendSelfKeyValues'],
): Tensor {
  const [nodes, keys] = [
    groupRows(declareIntegerInput('nodeTree')),
    groupRows(declareIntegerInput('keyTree')),
  ];
  const encoderKeys = crossMemories[0]!.keys; // [samples, heads, tokens, width / heads]
  const bySample = groupRows(declareIntegerInput('nodeSample'), size(encoderKeys, 0));
  const rows = bart.decode(declareIntegerInput('node'), declareIntegerInput('nodePosition'), {
    self: { groups: nodes, bias: createAncestorMask(nodes, keys) },
    extendSelfKeyValues: (layer, nodeKeyValues) =>
      bart.splitHeads(getKeyValues(layer, nodeKeyValues), keys),
    cross: {
      groups: bySample,
      bias: expand(
        createPrefixMask(bySample.pad(declareIntegerInput('nodePrefixEnd')), size(encoderKeys, 2)),
        1,
      ),
    },
    crossKeyValues: crossMemories,
  });
  return bart.computeLogits(gather(rows, declareIntegerInput('scoredNode')));
}

/** The loss is the mean cross-entropy over all scored tokens, tasks pooled. */
export function traceTeacherForcing(bart: Bart): {
  logits: Tensor;
  loss: Tensor;
  accuracy: Tensor;
} {
  const logits = decodeNodes(bart, encodeSamples(bart), (_, nodeKeyValues) => nodeKeyValues);
  const gold = declareIntegerInput('scoredToken');
  return {
    logits,
    loss: crossEntropy(logits, gold),
    accuracy: mean(where(argMax(logits), '==', gold)),
  };
}

export interface DecodingPrograms {
  /**
   * Encodes samples, caches their cross-attention keys and values, and clears the self-attention
   * cache.
   */
  readonly begin: Program;
  /**
   * Appends nodes to the self-attention cache, which `keyRow` indexes, and outputs each scored
   * node's most probable next token and its log-probability.
   */
  readonly extend: { readonly next: Tensor; readonly score: Tensor };
}

export function traceDecodingPrograms(bart: Bart, { width, heads }: BartSizes): DecodingPrograms {
  const getCrossCache = (layer: number, part: string): Cache =>
    cache(`cross.${layer}.${part}`, [ANY, heads, ANY, width / heads]);
  const getSelfCache = (layer: number, part: string): Cache =>
    cache(`self.${layer}.${part}`, [ANY, width]);
  const memories = encodeSamples(bart);
  const empty = constant({ shape: [0, width], data: new Float32Array() });
  const cacheWrites = memories.flatMap((memory, layer) =>
    Object.entries(memory).flatMap(([part, x]: [string, Tensor]) => [
      getCrossCache(layer, part).set(x),
      getSelfCache(layer, part).set(empty),
    ]),
  );
  const logits = decodeNodes(
    bart,
    memories.map((memory, layer) =>
      mapKeyValues(memory, (_, part) => getCrossCache(layer, part).value),
    ),
    (layer, nodeKeyValues) =>
      mapKeyValues(nodeKeyValues, (rows, part) => {
        const layerCache = getSelfCache(layer, part);
        return gather(
          layerCache.set(concat([layerCache.value, rows], 0)),
          declareIntegerInput('keyRow'),
        );
      }),
  );
  return {
    begin: { done: groupDependencies(cacheWrites) },
    extend: { next: argMax(logits), score: rowMax(logSoftmax(logits)) },
  };
}
