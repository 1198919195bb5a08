/**
 * A span of an utterance that refers to a value. Offsets are UTF-16 units, and `end` is exclusive.
 */
export interface Mention {
  readonly start: number;
  readonly end: number;
  readonly type: string;
  /** The normalized value: the matching ontology value, or else the span's text. */
  readonly value: string;
}

/** Finds mentions. Utterances are tagged independently, so batch and live tags are equal. */
export interface Tagger {
  /** Returns the mentions of each of `texts`, in text order. */
  tag(texts: readonly string[], signal?: AbortSignal): Promise<Mention[][]>;
}

/**
 * Greedily selects non-overlapping spans from `rankedSpans` (best first), and returns them in text
 * order.
 */
export function removeOverlaps<T extends Pick<Mention, 'start' | 'end'>>(
  rankedSpans: readonly T[],
): T[] {
  const occupied = new Uint8Array(
    rankedSpans.reduce((maxEnd, { end }) => Math.max(maxEnd, end), 0),
  );
  return rankedSpans
    .filter(({ start, end }) => {
      if (occupied.subarray(start, end).includes(1)) return false;
      occupied.fill(1, start, end);
      return true;
    })
    .sort((a, b) => a.start - b.start);
}

/**
 * Drops each span that overlaps a longer span, or a span of equal length that is earlier in
 * `spans`.
 */
export function keepLongestSpans<T extends Pick<Mention, 'start' | 'end'>>(
  spans: readonly T[],
): T[] {
  return removeOverlaps(spans.toSorted((a, b) => b.end - b.start - (a.end - a.start)));
}
