/** Causal windowing, shared by training and prediction. */

/** Truncates `tokens` to `maxTokens` by removing the middle. `gap` is the index of the removal. */
export function truncateMiddle<T>(
  tokens: T[],
  maxTokens: number,
): { tokens: T[]; gap: number | undefined } {
  if (tokens.length <= maxTokens) return { tokens, gap: undefined };
  return {
    tokens: tokens.toSpliced(maxTokens >> 1, tokens.length - maxTokens),
    gap: maxTokens >> 1,
  };
}

/** Utterances `start` to `end` are encoded together; those from `targetStart` on are predicted. */
export interface WindowRange {
  readonly start: number;
  readonly targetStart: number;
  readonly end: number;
}

/**
 * Splits utterances with token counts `lengths` into windows of `limit` tokens. A new window starts
 * with the latest utterances that fill half of it, and at least one, so two long utterances can
 * exceed `limit`. `maxUtterances` bounds the utterance count in the same way.
 */
export function computeWindowRanges(
  lengths: readonly number[],
  limit: number,
  maxUtterances = 128,
): WindowRange[] {
  const ranges: WindowRange[] = [];
  let [start, targetStart, tokens] = [0, 0, 0];
  lengths.forEach((length, index) => {
    const isFull = tokens + length > limit || index - start === maxUtterances;
    if (isFull && index > start + 1) {
      ranges.push({ start, targetStart, end: index });
      while (index > start + 1 && (tokens > limit / 2 || index - start > maxUtterances / 2))
        tokens -= lengths[start++]!;
      targetStart = index;
    }
    tokens += length;
  });
  if (targetStart < lengths.length) ranges.push({ start, targetStart, end: lengths.length });
  return ranges;
}
