/** Computes the log-probabilities of a tree's paths from those of the generated tokens. */
import type { Grammar, Path } from '@slotflow/pack';

import type { Generated } from './generator.js';

export interface ScoredPath {
  readonly path: Path;
  /** The log-probability of the path's names, each with its closing delimiter. */
  readonly score: number;
}

export function sumScores(scores: readonly number[]): number {
  return scores.reduce((total, score) => total + score, 0);
}

/**
 * `paths` are parsed from the generated tokens, in the same order. A prefix that sibling paths
 * share is generated once.
 */
export function scorePaths(
  paths: readonly Path[],
  { tokens, scores }: Generated,
  grammar: Grammar,
): ScoredPath[] {
  const spans: { name: string | undefined; score: number }[] = [];
  for (let [start, end] = [0, 0]; end <= tokens.length; end++) {
    if (end < tokens.length && tokens[end]! < grammar.tokenizer.size) continue;
    const [name] = grammar.parseChildren('value', tokens.slice(start, end));
    spans.push({ name, score: sumScores(scores.slice(start, end + 1)) });
    start = end + 1;
  }
  let nextSpan = 0;
  const scoresByDepth: number[] = [];
  return paths.map((path, index) => {
    const firstChangedDepth = path.findIndex((name, depth) => name !== paths[index - 1]?.[depth]);
    for (
      let depth = firstChangedDepth < 0 ? path.length - 1 : firstChangedDepth;
      depth < path.length;
      depth++
    ) {
      const matchIndex = spans.findIndex(
        ({ name }, spanIndex) => spanIndex >= nextSpan && name === path[depth],
      );
      // A misplaced delimiter can split a name. The score of the entire sequence is then the
      // fallback.
      scoresByDepth[depth] = spans[matchIndex]?.score ?? sumScores(scores);
      nextSpan = Math.max(nextSpan, matchIndex + 1);
    }
    return { path, score: sumScores(scoresByDepth) };
  });
}
