import {
  createDecoderTensors,
  createEncoderTensors,
  type DecoderTree,
  feedsOf,
  type Sample,
  toVectorTensors,
} from '@slotflow/pack';
import type { HostTensor, InferenceSession } from '@slotflow/tensor';
import pLimit, { type LimitFunction } from 'p-limit';

import type { DecodingPrograms } from '../../edc/graphs.js';

/** A continuation to generate. Prompts in one tree share the computation of their common prefix. */
export interface Request {
  readonly tree: DecoderTree;
  readonly prompt: readonly number[];
  /** The tokens that end generation. */
  readonly stopTokens: readonly number[];
  readonly maxTokens: number;
}

export interface Generated {
  /** The generated tokens, excluding the stop token. */
  readonly tokens: readonly number[];
  /** The log-probability of each token, followed by that of the stop token if one was generated. */
  readonly scores: readonly number[];
}

/** Generates greedy continuations. `requests` must be sorted by sample index. */
export type Generate = (requests: readonly Request[]) => Promise<Generated[]>;

/** A session has one set of KV cache variables, so it serves one generator at a time. */
const sessionLocks = new WeakMap<InferenceSession, LimitFunction>();

/**
 * Encodes `samples` and calls `callback` with their generator, which has exclusive use of the
 * session's KV cache until the result of `callback` settles.
 */
export function withGenerator<T>(
  session: InferenceSession,
  programs: DecodingPrograms,
  samples: readonly Sample[],
  callback: (generate: Generate) => Promise<T>,
): Promise<T> {
  const runExclusively = sessionLocks.getOrInsertComputed(session, () => pLimit(1));
  return runExclusively(async () => {
    await session.runAsync(programs.begin, feedsOf(createEncoderTensors(samples)));
    return callback(createGenerator(session, programs));
  });
}

function createGenerator(session: InferenceSession, programs: DecodingPrograms): Generate {
  /** For each tree, the cache row of each node that the decoder has processed. */
  const cacheRows = new Map<DecoderTree, number[]>();
  let cachedRowCount = 0;

  /**
   * Runs the decoder on the uncached nodes, and returns the most probable next token for each of
   * `leaves`.
   */
  function runDecoderStep(
    leaves: readonly { tree: DecoderTree; node: number }[],
  ): Promise<Record<'next' | 'score', HostTensor>> {
    const trees = [...new Set(leaves.map(({ tree }) => tree))];
    const firstRow = cachedRowCount;
    const firstUncachedNodes = trees.map((tree) => {
      const rows = cacheRows.getOrInsert(tree, []);
      const cachedNodeCount = rows.length;
      while (rows.length < tree.tree.size) rows.push(cachedRowCount++);
      return cachedNodeCount;
    });
    const stepTensors = toVectorTensors({
      keyRow: trees.flatMap((tree) => cacheRows.get(tree)!),
      scoredNode: leaves.map(({ tree, node }) => cacheRows.get(tree)![node]! - firstRow),
    });
    return session.runAsync(
      programs.extend,
      feedsOf([...createDecoderTensors(trees, firstUncachedNodes), ...stepTensors]),
    );
  }

  return async (requests) => {
    const sequences = requests.map((request) => {
      const { tree } = request.tree;
      // The last prompt token gets a new node, so that its output is computed in this call.
      const node = tree.append(
        tree.insert(request.prompt.slice(0, -1)).at(-1) ?? -1,
        request.prompt.at(-1)!,
      );
      return { ...request, node, tokens: [] as number[], scores: [] as number[] };
    });
    for (let unfinished = sequences; unfinished.length > 0;) {
      const { next, score } = await runDecoderStep(unfinished);
      unfinished = unfinished.filter((sequence, index) => {
        const token = next.data[index]!;
        sequence.scores.push(score.data[index]!);
        if (
          sequence.stopTokens.includes(token) ||
          sequence.tokens.push(token) >= sequence.maxTokens
        )
          return false;
        sequence.node = sequence.tree.tree.append(sequence.node, token);
        return true;
      });
    }
    return sequences.map(({ tokens, scores }) => ({ tokens, scores }));
  };
}
