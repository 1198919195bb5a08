/**
 * The input windows of SVT-DST's context encoder. A turn is a user utterance with the system text
 * before it.
 */
import { getChangedSlots, type State, toSlotKey } from '@slotflow/core';
import type { LabelledDialog, Ontology } from '@slotflow/label';

import { computeWindowRanges, truncateMiddle } from '../windows.js';
import type { RoundSettings } from './settings.js';

/** The maximum number of turns in a window, which bounds the cost when turns are very short. */
const MAX_TURNS = 64;

export interface Turn {
  /** The zero-based index of the turn's round in the dialog. */
  readonly index: number;
  readonly tokens: readonly { readonly id: number; readonly byUser: boolean }[];
  readonly isTruncated: boolean;
  readonly marks: readonly string[];
  readonly state: State | undefined;
  /** The latest gold state before this turn. */
  readonly previous: State;
}

/** Turns that are encoded together. Each round of a dialog is predicted from exactly one window. */
export interface RoundWindow {
  readonly dialog: string;
  readonly turns: readonly Turn[];
  /** The suffix of `turns` that is predicted from this window. */
  readonly rounds: readonly Turn[];
  /** The token count, including [CLS] and every [SEP]. */
  readonly length: number;
}

export interface WindowOptions extends Pick<RoundSettings, 'context' | 'oracle'> {
  readonly ontology: Ontology;
  readonly positions: number;
  encode(text: string): readonly number[];
}

/**
 * Returns the maximum token count of a turn, such that two turns and their separators fit in
 * `positions` tokens.
 */
export function getMaxTurnTokens(positions: number): number {
  return ((positions - 1) >> 1) - 1;
}

/** Returns the types of the slots whose value is set, changed or cleared. */
function getChangedTypes({ slots }: Ontology, previous: State, state: State): string[] {
  const changes = [...getChangedSlots(previous, state), ...getChangedSlots(state, previous)];
  const changed = new Set(changes.map(toSlotKey));
  return slots.filter((slot) => changed.has(toSlotKey(slot))).map(({ type }) => type);
}

function createTurns(dialog: LabelledDialog, options: WindowOptions): Turn[] {
  const turns: Turn[] = [];
  let utterances: Turn['tokens'][] = [];
  let previous: State = [];
  for (const { speaker, text, marks, state } of dialog.turns) {
    const byUser = speaker === 'user';
    utterances.push(options.encode(text).map((id) => ({ id, byUser })));
    if (!byUser) continue;
    const { tokens, gap } = truncateMiddle(utterances.flat(), getMaxTurnTokens(options.positions));
    turns.push({
      index: turns.length,
      tokens,
      isTruncated: gap !== undefined,
      marks: options.oracle
        ? getChangedTypes(options.ontology, previous, state ?? previous)
        : marks,
      state,
      previous,
    });
    utterances = [];
    previous = state ?? previous;
  }
  return turns;
}

/** Returns [CLS] D_0 … D_T [SEP], dropping the oldest tokens on overflow. */
function createHistoryWindow(turns: readonly Turn[], last: number, positions: number): Turn[] {
  const history: Turn[] = [];
  let remainingTokens = positions - 2;
  for (
    let turnIndex = last;
    turnIndex >= 0 && last - turnIndex < MAX_TURNS && remainingTokens > 0;
    turnIndex--
  ) {
    const turn = turns[turnIndex]!;
    history.unshift(
      turn.tokens.length > remainingTokens
        ? { ...turn, tokens: turn.tokens.slice(-remainingTokens) }
        : turn,
    );
    remainingTokens -= turn.tokens.length;
  }
  return history;
}

export function createRoundWindows(dialog: LabelledDialog, options: WindowOptions): RoundWindow[] {
  const turns = createTurns(dialog, options);
  const createWindow = (
    windowTurns: readonly Turn[],
    rounds: number,
    separators: number,
  ): RoundWindow => ({
    dialog: dialog.id,
    turns: windowTurns,
    rounds: windowTurns.slice(-rounds),
    length: windowTurns.reduce((sum, { tokens }) => sum + tokens.length, 1 + separators),
  });
  if (options.context === 'sce')
    return turns.map(({ index }) =>
      createWindow(createHistoryWindow(turns, index, options.positions), 1, 1),
    );
  const lengths = turns.map(({ tokens }) => tokens.length + 1);
  return computeWindowRanges(lengths, options.positions - 1, MAX_TURNS).map(
    ({ start, targetStart, end }) =>
      createWindow(turns.slice(start, end), end - targetStart, end - start),
  );
}
