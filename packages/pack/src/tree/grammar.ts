/** EDC's added tokens, and conversion between trees and decoder sequences in both layouts. */
import type { Speaker } from '@slotflow/core';

import { type BytePairTokenizer, EOS } from './byte-pairs.js';
import { getLevels, type Level, LEVELS, type Path, type Task, TASKS, type Tree } from './tree.js';

/** The number of rounds that have distinct start and end tokens. */
export const MARKED_ROUNDS = 24;
const DELIMITERS = ['ancestor', 'open', 'separator', 'close'] as const;
const UTTERANCE_TOKENS = 2 * MARKED_ROUNDS * 2;
export const ADDED_TOKENS = UTTERANCE_TOKENS + LEVELS.length * DELIMITERS.length + TASKS.length;

/** A decoder sequence. The first `prompt` tokens are given, and the rest are predicted. */
export interface Sequence {
  readonly tokens: readonly number[];
  readonly prompt: number;
}

export class Grammar {
  constructor(readonly tokenizer: BytePairTokenizer) {}

  get size(): number {
    return this.tokenizer.size + ADDED_TOKENS;
  }

  getDelimiterToken(level: Level, delimiter: (typeof DELIMITERS)[number]): number {
    return (
      this.tokenizer.size +
      UTTERANCE_TOKENS +
      LEVELS.indexOf(level) * DELIMITERS.length +
      DELIMITERS.indexOf(delimiter)
    );
  }

  /** Wraps `tokens` in the start and end tokens for `speaker` and `round`. */
  frameUtterance(tokens: readonly number[], speaker: Speaker, round: number): number[] {
    const start =
      this.tokenizer.size +
      2 * ((speaker === 'user' ? 0 : MARKED_ROUNDS) + (round % MARKED_ROUNDS));
    return [start, ...tokens, start + 1];
  }

  createTaskPrompt(task: Task): number[] {
    return [EOS, this.size - TASKS.length + TASKS.indexOf(task)];
  }

  /** Returns the prompt for the children of the node at `path`. */
  createNodePrompt(task: Task, path: Path): number[] {
    const levels = getLevels(task);
    const ancestors = path.flatMap((name, depth) => [
      this.getDelimiterToken(levels[depth]!, 'ancestor'),
      ...this.tokenizer.encode(name),
    ]);
    return [
      ...this.createTaskPrompt(task),
      ...ancestors,
      this.getDelimiterToken(levels[path.length]!, 'open'),
    ];
  }

  /**
   * Serializes `tree` in the tree layout: one sequence for each non-value node, including the root.
   */
  createTreeSequences(task: Task, tree: Tree, path: Path = []): Sequence[] {
    const level = getLevels(task)[path.length];
    if (!level) return [];
    const prompt = this.createNodePrompt(task, path);
    const children = this.joinChildren(
      level,
      [...tree.keys()].map((name) => this.tokenizer.encode(name)),
    );
    return [
      { tokens: [...prompt, ...children, EOS], prompt: prompt.length },
      ...[...tree].flatMap(([name, child]) =>
        this.createTreeSequences(task, child, [...path, name]),
      ),
    ];
  }

  /** The sequential layout: the entire tree in one sequence, whose task token is predicted too. */
  createFlatSequence(task: Task, tree: Tree): Sequence {
    const serializeNode = (node: Tree, [level, ...below]: readonly Level[]): number[] => {
      if (!level) return [];
      const children = [...node].map(([name, child]) => [
        ...this.tokenizer.encode(name),
        ...serializeNode(child, below),
      ]);
      return [this.getDelimiterToken(level, 'open'), ...this.joinChildren(level, children)];
    };
    return {
      tokens: [...this.createTaskPrompt(task), ...serializeNode(tree, getLevels(task)), EOS],
      prompt: 1,
    };
  }

  /**
   * Parses the names in the tokens `generated` after a node's prompt. Misplaced delimiters are
   * ignored.
   */
  parseChildren(level: Level, generated: readonly number[]): string[] {
    const names: number[][] = [[]];
    for (const token of generated) {
      if (token === EOS || token === this.getDelimiterToken(level, 'close')) break;
      if (token === this.getDelimiterToken(level, 'separator')) names.push([]);
      else names.at(-1)!.push(token);
    }
    return names.map((tokens) => this.decodeText(tokens)).filter(Boolean);
  }

  /**
   * Parses the paths in the tokens `generated` after a task's prompt. Each delimiter identifies its
   * level, so a missing or extra delimiter affects only adjacent names. A path without a value is
   * dropped.
   */
  parseFlat(task: Task, generated: readonly number[]): Path[] {
    const levels = getLevels(task);
    const paths: Path[] = [];
    let [path, text]: [string[], number[]] = [[], []];
    let depth: number | undefined;
    for (const token of [...generated, EOS]) {
      const delimiterIndex = token - this.getDelimiterToken('domain', 'ancestor');
      const level = levels.indexOf(LEVELS[Math.floor(delimiterIndex / DELIMITERS.length)]!);
      if (level < 0 && token !== EOS) {
        text.push(token);
        continue;
      }
      const name = this.decodeText(text);
      if (depth !== undefined && path.length >= depth)
        path = [...path.slice(0, depth), ...(name ? [name] : [])];
      if (name && depth === levels.length - 1 && path.length === levels.length) paths.push(path);
      if (token === EOS) break;
      text = [];
      depth = DELIMITERS[delimiterIndex % DELIMITERS.length] === 'close' ? undefined : level;
    }
    return paths;
  }

  private joinChildren(level: Level, children: readonly (readonly number[])[]): number[] {
    const separator = this.getDelimiterToken(level, 'separator');
    return [
      ...children.flatMap((child, i) => (i > 0 ? [separator, ...child] : child)),
      this.getDelimiterToken(level, 'close'),
    ];
  }

  /**
   * Decodes the text tokens only, skipping added tokens and ids 0 to 3, which are BART's special
   * tokens.
   */
  private decodeText(tokens: readonly number[]): string {
    return this.tokenizer.decode(
      tokens.filter((token) => token > 3 && token < this.tokenizer.size),
    );
  }
}
