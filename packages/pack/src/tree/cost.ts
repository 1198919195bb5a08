import type { Dialog } from '@slotflow/core';

import { createBytePairTokenizer } from './byte-pairs.js';
import { Grammar } from './grammar.js';
import { PrefixTree } from './prefix-tree.js';
import { createSamples, createSequences, type Query } from './samples.js';
import type { TreeSettings } from './settings.js';
import type { TreePacking } from './tree-packing.js';

const DESIGNS = [
  { design: 'EDC', context: 'pce', decoder: 'tree' },
  { design: 'Sequential', context: 'pce', decoder: 'sequence' },
  { design: 'SCE', context: 'sce', decoder: 'tree' },
  { design: 'Traditional', context: 'sce', decoder: 'sequence' },
  { design: 'EDC, lean', context: 'pce', decoder: 'lean' },
] as const;

/**
 * Per-epoch sums over m, the token count of an encoder input, and n, the token count of a decoder
 * sequence or a prefix tree.
 */
export interface DesignCost {
  readonly design: string;
  /** The attention costs: Σm², Σn² and Σmn. */
  encoderAttention: number;
  decoderAttention: number;
  crossAttention: number;
  /** The costs of dense and normalization layers: Σm and Σn. */
  encoderTokens: number;
  decoderTokens: number;
}

/**
 * Computes the EDC paper's cost estimates for the state task, without padding, and the same
 * estimates for the lean layout.
 */
export async function estimateCosts(
  dialogs: AsyncIterable<Dialog>,
  packing: TreePacking,
): Promise<DesignCost[]> {
  const grammar = new Grammar(createBytePairTokenizer(packing.bytePairs));
  const zeros = {
    encoderAttention: 0,
    decoderAttention: 0,
    crossAttention: 0,
    encoderTokens: 0,
    decoderTokens: 0,
  };
  const costs = DESIGNS.map(({ design }): DesignCost => ({ design, ...zeros }));
  const createVariant = (changes: Partial<TreeSettings>): TreePacking => ({
    ...packing,
    settings: { ...packing.settings, ...changes, tasks: ['state'] },
  });
  const [pce, sce, tree, sequence] = [
    createVariant({ context: 'pce' }),
    createVariant({ context: 'sce' }),
    createVariant({ target: 'tree' }),
    createVariant({ target: 'sequence' }),
  ];

  /** Returns a round's decoder sequence lengths, which are equal under PCE and SCE. */
  function computeDecoderLengths(
    query: Query,
  ): Record<(typeof DESIGNS)[number]['decoder'], number[]> {
    const [nodes, flat] = [
      createSequences(query, grammar, tree),
      createSequences(query, grammar, sequence),
    ];
    const shared = new PrefixTree();
    for (const { tokens } of nodes) shared.insert(tokens.slice(0, -1));
    return {
      tree: nodes.map(({ tokens }) => tokens.length),
      sequence: flat.map(({ tokens }) => tokens.length),
      lean: [shared.size],
    };
  }

  for await (const dialog of dialogs) {
    const samples = {
      pce: createSamples(dialog, grammar, pce),
      sce: createSamples(dialog, grammar, sce),
    };
    const byRound = samples.pce.flatMap(({ queries }) => queries.map(computeDecoderLengths));
    DESIGNS.forEach(({ context, decoder }, index) => {
      const cost = costs[index]!;
      for (const {
        tokens: { length: m },
        queries,
      } of samples[context]) {
        cost.encoderAttention += m * m;
        cost.encoderTokens += m;
        for (const n of queries.flatMap(({ round }) => byRound[round]![decoder])) {
          cost.decoderAttention += n * n;
          cost.crossAttention += m * n;
          cost.decoderTokens += n;
        }
      }
    });
  }
  return costs;
}
