/** Maps the spans of a window to values, for both targets and decoding. */
import { normalizeValue } from '@slotflow/core';
import {
  getWordKeys,
  isBooleanOrDontcare,
  type Ontology,
  type OntologySlot,
  toAsciiDigits,
} from '@slotflow/label';

import { type DialogWindow, type EncodedUtterance, getMaxSpanLength } from './dialog-window.js';
import { memoize } from './memoize.js';
import type { Packing } from './packing.js';
import { createRespeller, findSimilarSpans } from './respelling.js';

const getCachedWordKeys = memoize(getWordKeys);

/** Returns a slot's value for the token span from `first` to `last`, both inclusive. */
export type SpanReader = (utterance: EncodedUtterance, first: number, last: number) => string;

/**
 * Creates a reader that returns a span's original text, or the ontology value if the span is a
 * mention (such as an inflected form) of a closed slot's value.
 */
export function createSpanReader({ open, sensitive, format, values }: OntologySlot): SpanReader {
  const hasAsciiDigits = format && !sensitive && values.every(([v]) => toAsciiDigits(v) === v);
  const known = new Map(sensitive ? [] : values.map(([value]) => [normalizeValue(value), value]));
  return ({ turn, tokens }, first, last) => {
    const [start, end] = [tokens[first]!.start, tokens[last]!.end];
    const text = turn.text.slice(start, end);
    const mention = turn.mentions.find(
      (candidate) => candidate.start === start && candidate.end === end,
    );
    const value = mention && known.get(mention.value);
    if (value === undefined) return hasAsciiDigits ? toAsciiDigits(text) : text;
    // An open slot preserves the spelling in the text, except for a curly apostrophe.
    return !open || (text.includes('’') && !value.includes('’')) ? value : text;
  };
}

/**
 * Returns a `SpanReader` for each slot, which corrects spelling if `respelt` or `typos` is set for
 * the slot.
 */
export function spanReaders({ slots }: Ontology, { respelt, typos }: Packing): SpanReader[] {
  return slots.map((slot, index) => {
    const readSpan = createSpanReader(slot);
    if (slot.sensitive || !(respelt?.[index] || typos?.[index])) return readSpan;
    const respell = createRespeller(slot, typos?.[index] ?? false);
    const known = new Set(slot.values.map(([value]) => normalizeValue(value)));
    return (...span) => {
      const text = readSpan(...span);
      return known.has(normalizeValue(text)) ? text : (respell(text) ?? text);
    };
  });
}

export interface Occurrence {
  readonly utterance: number;
  /** The window index of the span's first token. */
  readonly position: number;
  readonly length: number;
  /** The maximum token count of a span that starts at `position`. */
  readonly maxLength: number;
}

interface TokenSpan {
  readonly utterance: number;
  readonly first: number;
  readonly last: number;
}

/**
 * Creates a function that lists, in order, the spans up to `lastUtterance` that yield a gold value.
 * Approximate matches count only for a new value with no exact match.
 */
export function findOccurrences(
  window: DialogWindow,
  spanTokens: number,
): (
  readSpan: SpanReader,
  normalized: string,
  lastUtterance: number,
  isNew: boolean,
) => Occurrence[] {
  const candidates = new Map<string, TokenSpan[]>();
  const goldValues = new Set<string>();
  for (const round of window.rounds) {
    for (const { values } of window.utterances[round.utterance]!.turn.state ?? []) {
      for (const value of values) goldValues.add(value);
    }
  }
  for (const value of goldValues)
    if (!isBooleanOrDontcare(value)) candidates.set(normalizeValue(value), []);
  const byFirstWord = new Map<string | undefined, string[]>();
  for (const value of candidates.keys()) {
    const [word] = getCachedWordKeys(value);
    if (!byFirstWord.get(word)?.push(value)) byFirstWord.set(word, [value]);
  }
  window.utterances.forEach(({ turn, tokens }, utterance) => {
    const found: { first: number; last: number; item: string }[] = [];
    tokens.forEach(({ key }, first) => {
      byFirstWord.get(key)?.forEach((item) => {
        const keys = getCachedWordKeys(item);
        if (keys.every((candidate, i) => tokens[first + i]?.key === candidate))
          found.push({ first, last: first + keys.length - 1, item });
      });
    });
    for (const { start, end, value } of turn.mentions.filter((candidate) =>
      candidates.has(candidate.value),
    )) {
      const first = tokens.findLastIndex((token) => token.start === start);
      const last = tokens.findLastIndex((token) => token.end === end);
      const known = found.some(
        (candidate) => candidate.first === first && candidate.item === value,
      );
      if (first > 0 && last >= first && !known) found.push({ first, last, item: value });
    }
    for (const { first, last, item } of found)
      candidates.get(item)!.push({ utterance, first, last });
  });
  const filterMatchingSpans = (
    readSpan: SpanReader,
    value: string,
    spans: readonly TokenSpan[],
  ): Occurrence[] =>
    spans.flatMap(({ utterance, first, last }) => {
      const encoded = window.utterances[utterance]!;
      const length = last - first + 1;
      const maxLength = getMaxSpanLength(encoded, first, spanTokens);
      if (length > maxLength || normalizeValue(readSpan(encoded, first, last)) !== value) return [];
      return { utterance, position: encoded.offset + first, length, maxLength };
    });
  // Cached because a value stays in the state for many rounds and is queried in each.
  const occurrenceCache = new Map<string, { readSpan: SpanReader; all: Occurrence[] }>();
  return (readSpan, value, lastUtterance, isNew) => {
    const exact = candidates.get(value);
    if (!exact) return [];
    if (occurrenceCache.get(value)?.readSpan !== readSpan)
      occurrenceCache.set(value, { readSpan, all: filterMatchingSpans(readSpan, value, exact) });
    const found = occurrenceCache
      .get(value)!
      .all.filter(({ utterance }) => utterance <= lastUtterance);
    if (found.length > 0 || !isNew) return found;
    const similarSpans = window.utterances
      .slice(0, lastUtterance + 1)
      .flatMap(({ tokens }, utterance) =>
        [...findSimilarSpans(tokens, value)].map(([first, last]) => ({ utterance, first, last })),
      );
    return filterMatchingSpans(readSpan, value, similarSpans);
  };
}
