import { type Batch, batchItems, createSource, shuffle, type Source } from '@slotflow/core';
import { type LabelledDialog, labelledTable } from '@slotflow/label';

import { type PackedBatch, packedTable, toVectorTensors } from '../packed-batch.js';
import { createBytePairTokenizer } from './byte-pairs.js';
import { Grammar } from './grammar.js';
import { createDecoderTensors, createEncoderTensors, type DecoderTree } from './lean-layout.js';
import { PrefixTree } from './prefix-tree.js';
import { createSamples, createSequences, type Sample } from './samples.js';
import type { TreePacking } from './tree-packing.js';

/** The shuffle buffer size in samples. Shuffling separates a dialog's rounds under SCE. */
const SHUFFLE_BUFFER_SIZE = 4096;

export interface TreePackOptions {
  readonly packing: TreePacking;
  readonly training?: { readonly seed: number } | undefined;
}

/**
 * Packs `samples` into one step's tensors. `scoredNode` lists the decoder rows whose next token,
 * `scoredToken`, is in the loss.
 */
export function packSamples(
  samples: readonly Sample[],
  grammar: Grammar,
  packing: TreePacking,
): PackedBatch {
  const trees: DecoderTree[] = [];
  const [scoredNode, scoredToken]: [number[], number[]] = [[], []];
  let [rows, unreachable] = [0, 0];
  samples.forEach(({ queries }, sample) => {
    for (const query of queries) {
      const tree = new PrefixTree();
      for (const { tokens, prompt } of createSequences(query, grammar, packing)) {
        if (tokens.length > packing.positions) {
          unreachable += tokens.length - prompt;
          continue;
        }
        // The last token is only a target, never a decoder input.
        tree
          .insert(tokens.slice(0, -1))
          .slice(prompt - 1)
          .forEach((node, i) => {
            scoredNode.push(rows + node);
            scoredToken.push(tokens[prompt + i]!);
          });
      }
      if (tree.size > 0) trees.push({ tree, sample, prefixEnd: query.prefixEnd });
      rows += tree.size;
    }
  });
  const lengths = samples.map(({ tokens }) => tokens.length);
  const tokens = lengths.reduce((a, b) => a + b, 0);
  return {
    dialogs: samples.map(({ dialog }) => dialog),
    rounds: samples.flatMap(({ queries }) => queries).filter(({ task }) => task === 'state').length,
    tokens: tokens + rows,
    padding: samples.length * Math.max(...lengths) - tokens,
    cutUtterances: samples.reduce((sum, { cutUtterances }) => sum + cutUtterances, 0),
    targets: scoredNode.length,
    unreachable,
    tensors: [
      ...createEncoderTensors(samples),
      ...createDecoderTensors(trees),
      ...toVectorTensors({ scoredNode, scoredToken }),
    ],
  };
}

/** Packs dialogs for EDC in the lean layout. Each Arrow batch holds one row: one step's tensors. */
export function packTrees(
  dialogs: Source<Batch<LabelledDialog>>,
  { packing, training }: TreePackOptions,
): Source<Batch<PackedBatch>> {
  const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
  const orderedSamples = createSource(async function* (options) {
    for await (const dialog of labelledTable.rows(dialogs).open(options))
      yield* createSamples(dialog, grammar, packing);
  });
  const samples = training
    ? shuffle(orderedSamples, training.seed + 1, SHUFFLE_BUFFER_SIZE)
    : orderedSamples;
  const steps = createSource(async function* (options) {
    for await (const group of batchItems(samples.open(options), packing.settings.batchSize))
      yield packSamples(group, grammar, packing);
  });
  return packedTable.batches(steps, 1);
}
