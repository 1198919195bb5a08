import {
  type DecoderTree,
  EOS,
  getLevels,
  type Grammar,
  type Path,
  PrefixTree,
  type Query,
  type Restorer,
  type Sample,
  type TreePacking,
} from '@slotflow/pack';

import { type ScoredPath, scorePaths, sumScores } from './confidence.js';
import type { Generate } from './generator.js';

/** The paper's limit on the tokens generated for one node. */
const MAX_NODE_TOKENS = 96;
const MAX_FLAT_TOKENS = 512;

export interface TreeDecodingContext {
  readonly grammar: Grammar;
  readonly restorer: Restorer;
  readonly packing: TreePacking;
}

export interface DecodedTree {
  readonly paths: ScoredPath[];
  /** The total log-probability of the tokens generated for the tree. */
  score: number;
}

/** Returns the predicted tree of every query in `samples`, which `generate` must have encoded. */
export async function decodeTrees(
  samples: readonly Sample[],
  generate: Generate,
  { grammar, restorer, packing }: TreeDecodingContext,
): Promise<Map<Query, DecodedTree>> {
  const roots = samples.flatMap(({ queries }, sample) =>
    queries.map((query) => {
      const tree: DecoderTree = { tree: new PrefixTree(), sample, prefixEnd: query.prefixEnd };
      return { query, tree, path: [] as Path, score: 0 };
    }),
  );
  const getTokenLimit = (prompt: readonly number[], maxTokens: number): number =>
    Math.min(maxTokens, packing.positions - prompt.length);

  if (packing.settings.target === 'sequence') {
    const generated = await generate(
      roots.map(({ query, tree }) => {
        const prompt = grammar.createTaskPrompt(query.task);
        return {
          tree,
          prompt,
          stopTokens: [EOS, grammar.getDelimiterToken('domain', 'close')],
          maxTokens: getTokenLimit(prompt, MAX_FLAT_TOKENS),
        };
      }),
    );
    return new Map(
      roots.map(({ query }, index) => {
        const continuation = generated[index]!;
        const paths = scorePaths(
          grammar.parseFlat(query.task, continuation.tokens),
          continuation,
          grammar,
        );
        return [query, { paths, score: sumScores(continuation.scores) }];
      }),
    );
  }

  // Decodes breadth-first, batching the nodes of all rounds at each level.
  const trees = new Map<Query, DecodedTree>(
    roots.map(({ query }) => [query, { paths: [], score: 0 }]),
  );
  for (let nodes = roots; nodes.length > 0;) {
    const promptedNodes = nodes
      .map((node) => ({
        ...node,
        level: getLevels(node.query.task)[node.path.length]!,
        prompt: grammar.createNodePrompt(node.query.task, node.path),
      }))
      .filter(({ prompt }) => prompt.length < packing.positions);
    const generated = await generate(
      promptedNodes.map(({ tree, prompt, level }) => ({
        tree,
        prompt,
        stopTokens: [EOS, grammar.getDelimiterToken(level, 'close')],
        maxTokens: getTokenLimit(prompt, MAX_NODE_TOKENS),
      })),
    );
    nodes = promptedNodes.flatMap(({ query, tree, path, score, level }, index) => {
      const [continuation, decoded] = [generated[index]!, trees.get(query)!];
      decoded.score += sumScores(continuation.scores);
      const names = grammar.parseChildren(level, continuation.tokens);
      const children = scorePaths(
        names.map((name) => [name]),
        continuation,
        grammar,
      ).map((child) => ({
        path: [...path, ...child.path],
        score: score + child.score,
      }));
      if (level === 'value') {
        decoded.paths.push(...children);
        return [];
      }
      return children
        .filter(
          (child, childIndex) =>
            names.indexOf(names[childIndex]!) === childIndex &&
            restorer.isKnownPath(query.task, child.path),
        )
        .map((child) => ({ query, tree, ...child }));
    });
  }
  return trees;
}
