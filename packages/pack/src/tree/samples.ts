import type { Dialog } from '@slotflow/core';

import { computePrefixEnds } from '../pce.js';
import { computeWindowRanges, truncateMiddle } from '../windows.js';
import { BOS } from './byte-pairs.js';
import { type Grammar, MARKED_ROUNDS, type Sequence } from './grammar.js';
import { normalizeDialog } from './normalization.js';
import { buildTree, type Path, type Task } from './tree.js';
import type { TreePacking } from './tree-packing.js';

/** One tree to predict. */
export interface Query {
  readonly task: Task;
  /**
   * The zero-based round index. A system utterance has the index of the preceding user utterance,
   * or -1.
   */
  readonly round: number;
  /** The query attends to the encoder tokens before this index. */
  readonly prefixEnd: number;
  readonly gold: readonly Path[] | undefined;
}

/** One encoder input, and the trees that are decoded from it. */
export interface Sample {
  readonly dialog: string;
  readonly tokens: readonly number[];
  /** The encoder's mask: see `computePrefixEnds`. */
  readonly prefixEnds: readonly number[];
  readonly queries: readonly Query[];
  readonly cutUtterances: number;
}

/**
 * Returns the maximum text token count of an utterance, such that BOS and two utterances, each with
 * a start and an end token, fit in `positions`.
 */
function getMaxTextTokens(positions: number): number {
  return ((positions - 1) >> 1) - 2;
}

/** Whether an utterance with this `text` fits in a sample without truncation. */
export function fitsSample(text: string, grammar: Grammar, packing: TreePacking): boolean {
  const dialog: Dialog = { id: '', split: 'test', turns: [{ speaker: 'user', text }] };
  const [utterance] = normalizeDialog(dialog, packing.settings);
  return grammar.tokenizer.encode(utterance!.text).length <= getMaxTextTokens(packing.positions);
}

/**
 * Creates one sample per window of `dialog` under PCE, or per round under SCE. Each query is in
 * exactly one sample.
 */
export function createSamples(
  dialog: Dialog,
  grammar: Grammar,
  { settings, positions }: TreePacking,
): Sample[] {
  // One position is reserved for BOS.
  const limit = positions - 1;
  let round = -1;
  const utterances = normalizeDialog(dialog, settings).map((utterance) => ({
    ...utterance,
    round: utterance.speaker === 'user' ? ++round : round,
    ...truncateMiddle([...grammar.tokenizer.encode(utterance.text)], getMaxTextTokens(positions)),
  }));
  const lengths = utterances.map(({ tokens }) => tokens.length + 2);

  function createSample(start: number, targetStart: number, end: number): Sample {
    const window = utterances.slice(start, end);
    const firstRound = Math.max(0, window[0]!.round);
    const framed = window.map(({ tokens, speaker, round }) =>
      grammar.frameUtterance(tokens, speaker, Math.max(0, round - firstRound)),
    );
    framed[0]!.unshift(BOS);
    const tokens = framed.flat();
    let prefixEnd = 0;
    const queries = window.flatMap(({ speaker, round, paths }, index) => {
      prefixEnd += framed[index]!.length;
      const tasks = settings.tasks.filter(
        (task) =>
          start + index >= targetStart && (task === 'systemActs') === (speaker === 'system'),
      );
      return tasks.map((task) => ({ task, round, prefixEnd, gold: paths[task] }));
    });
    return {
      dialog: dialog.id,
      tokens,
      prefixEnds: computePrefixEnds(
        settings.context === 'pce' ? framed.map(({ length }) => length) : [tokens.length],
      ),
      queries,
      cutUtterances: window.slice(targetStart - start).filter(({ gap }) => gap).length,
    };
  }

  return computeWindowRanges(lengths, limit, 2 * MARKED_ROUNDS)
    .flatMap(({ start, targetStart, end }) =>
      settings.context === 'pce'
        ? [createSample(start, targetStart, end)]
        : utterances
            .slice(targetStart, end)
            .flatMap(({ speaker }, i) =>
              speaker === 'user' ? [createSample(start, targetStart + i, targetStart + i + 1)] : [],
            ),
    )
    .filter(({ queries }) => queries.length > 0);
}

/** Returns the target decoder sequences for a query's gold tree, or none if it is unlabelled. */
export function createSequences(
  { task, gold }: Query,
  grammar: Grammar,
  { settings }: TreePacking,
): Sequence[] {
  if (!gold) return [];
  return settings.target === 'tree'
    ? grammar.createTreeSequences(task, buildTree(gold))
    : [grammar.createFlatSequence(task, buildTree(gold))];
}
