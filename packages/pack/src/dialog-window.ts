import type { LabelledDialog, LabelledUtterance } from '@slotflow/label';

import type { Packing } from './packing.js';
import { MARKERS, type Token, type Tokenizer } from './tokenizer.js';
import { computeWindowRanges, truncateMiddle } from './windows.js';

export interface EncodedUtterance {
  readonly turn: LabelledUtterance;
  /** The speaker marker, followed by the word tokens. */
  readonly tokens: readonly Token[];
  /** The marker's token index in the window. */
  readonly offset: number;
  /** The index of the first token after the removed span, if the utterance was truncated. */
  readonly gap: number | undefined;
}

export interface WindowRound {
  /** The round's zero-based index in the dialog. */
  readonly index: number;
  /** The index of the round's user utterance in the window's `utterances`. */
  readonly utterance: number;
  /** The dialog's previous user utterance, which may be outside the window. */
  readonly previous: LabelledUtterance | undefined;
}

/** A range of a dialog's utterances that is encoded in one pass, usually the entire dialog. */
export interface DialogWindow {
  readonly dialog: LabelledDialog;
  /** The dialog index of the window's first utterance. */
  readonly first: number;
  readonly utterances: readonly EncodedUtterance[];
  /** The number of `utterances` that a live tracker has already encoded. Default 0. */
  readonly encoded?: number;
  /** The rounds predicted from this window. Each round of the dialog is in exactly one window. */
  readonly rounds: readonly WindowRound[];
  readonly length: number;
}

function encodeUtterance(
  turn: LabelledUtterance,
  tokenizer: Tokenizer,
  maxTokens: number,
): Omit<EncodedUtterance, 'offset'> {
  const marker = { id: MARKERS[turn.speaker], key: '', start: 0, end: 0 };
  return { turn, ...truncateMiddle([marker, ...tokenizer.encode(turn.text)], maxTokens) };
}

type WindowSizes = Pick<Packing, 'windowTokens' | 'utteranceTokens'>;

/** Returns the maximum token count of an utterance in a window, including its marker. */
export function getMaxUtteranceTokens({ windowTokens, utteranceTokens = 0 }: WindowSizes): number {
  return Math.max(utteranceTokens, windowTokens >> 1);
}

/**
 * Skips utterances before `startIndex`, which must be the start of a window. Round indices are
 * relative to it.
 */
export function createWindows(
  dialog: LabelledDialog,
  tokenizer: Tokenizer,
  sizes: WindowSizes,
  startIndex = 0,
): DialogWindow[] {
  const turns = dialog.turns.slice(startIndex);
  const maxTokens = getMaxUtteranceTokens(sizes);
  const encoded = turns.map((turn) => encodeUtterance(turn, tokenizer, maxTokens));
  const lengths = encoded.map(({ tokens }) => tokens.length);
  let previous: LabelledUtterance | undefined;
  let index = 0;
  return computeWindowRanges(lengths, sizes.windowTokens).flatMap(({ start, targetStart, end }) => {
    const rounds: WindowRound[] = [];
    for (let turnIndex = targetStart; turnIndex < end; turnIndex++) {
      if (turns[turnIndex]!.speaker !== 'user') continue;
      rounds.push({ index: index++, utterance: turnIndex - start, previous });
      previous = turns[turnIndex];
    }
    if (rounds.length === 0) return [];
    // No round of this window attends past the last user utterance.
    let length = 0;
    const utterances = encoded
      .slice(start, start + rounds.at(-1)!.utterance + 1)
      .map((encodedUtterance) => {
        length += encodedUtterance.tokens.length;
        return {
          turn: encodedUtterance.turn,
          tokens: encodedUtterance.tokens,
          gap: encodedUtterance.gap,
          offset: length - encodedUtterance.tokens.length,
        };
      });
    return [{ dialog, first: startIndex + start, utterances, rounds, length }];
  });
}

/** Returns the maximum length of a span that starts at token `first`. A span cannot cross `gap`. */
export function getMaxSpanLength(
  { tokens, gap }: EncodedUtterance,
  first: number,
  maxTokens: number,
): number {
  return Math.min(maxTokens, (gap !== undefined && first < gap ? gap : tokens.length) - first);
}
