/** Converts code point and token offsets to UTF-16 offsets. */
import type { SlotName, Span } from '@slotflow/core';

import type { Notes } from '../notes.js';

/** Text offsets in UTF-16 code units; `end` is exclusive. */
export type Range = readonly [start: number, end: number];

export function convertCodePointRange(text: string, start: number, end: number): Range | undefined {
  const codePoints = /[\ud800-\udbff]/.test(text) ? [...text] : undefined;
  if (start < 0 || end <= start || end > (codePoints ?? text).length) return undefined;
  if (!codePoints) return [start, end];
  return [codePoints.slice(0, start).join('').length, codePoints.slice(0, end).join('').length];
}

/** Returns the range of `tokens` from `start` to `end` (exclusive), matched in `text` in order. */
export function findTokenRange(
  text: string,
  tokens: readonly string[],
  start: number,
  end: number,
): Range | undefined {
  if (start < 0 || end <= start || end > tokens.length) return undefined;
  let [from, to] = [0, 0];
  for (const [index, token] of tokens.slice(0, end).entries()) {
    const tokenOffset = text.indexOf(token, to);
    if (tokenOffset < 0) return undefined;
    if (index === start) from = tokenOffset;
    to = tokenOffset + token.length;
  }
  return [from, to];
}

/** Returns `range` if its text equals `value`, or else the nearest occurrence of `value`. */
export function findValueRange(text: string, value: string, range?: Range): Range | undefined {
  if (range && text.slice(...range).toLowerCase() === value.toLowerCase()) return range;
  if (value.trim() === '' || value.length > text.length) return undefined;
  const escaped = RegExp.escape(value.trim());
  const targetOffset = range?.[0] ?? text.length;
  return [...text.matchAll(new RegExp(`(?<!\\w)${escaped}(?!\\w)`, 'gi'))]
    .map((match): Range => [match.index, match.index + match[0].length])
    .sort((a, b) => Math.abs(a[0] - targetOffset) - Math.abs(b[0] - targetOffset))[0];
}

/** Collects an utterance's unique spans, and counts those that are realigned or dropped. */
export class SpanList {
  readonly spans: Span[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly notes: Notes) {}

  /** `declaredRange` is the corpus's annotation, and `range` is the corrected range. */
  add(
    { domain, slot }: SlotName,
    declaredRange: Range | undefined,
    range: Range | undefined,
  ): void {
    if (!range) return this.notes.incrementCount('Spans left out as they match no text');
    const [start, end] = range;
    if (this.seen.size === this.seen.add(`${start} ${end} ${domain} ${slot}`).size) return;
    if (range !== declaredRange)
      this.notes.incrementCount('Spans moved to the offset of their value');
    this.spans.push({ domain, slot, start, end });
  }
}
