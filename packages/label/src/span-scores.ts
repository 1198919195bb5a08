import type { Mention } from './tagger.js';

export type TypedSpan = Pick<Mention, 'start' | 'end' | 'type'>;

/**
 * A span is correct if its start, end and type match. Ratios are in [0, 1], and 0 for a zero
 * denominator.
 */
export interface SpanScore {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  readonly expected: number;
  readonly found: number;
  readonly right: number;
}

export interface SpanScores extends SpanScore {
  readonly byType: readonly (SpanScore & { readonly type: string })[];
}

type Counts = Record<'expected' | 'found' | 'right', number>;

function computeScore({ expected, found, right }: Counts): SpanScore {
  return {
    precision: right / (found || 1),
    recall: right / (expected || 1),
    f1: (2 * right) / (expected + found || 1),
    expected,
    found,
    right,
  };
}

/** Counts exact matches, one utterance at a time. */
export class SpanScorer {
  private readonly all: Counts = { expected: 0, found: 0, right: 0 };
  private readonly byType = new Map<string, Counts>();

  add(expected: readonly TypedSpan[], found: readonly TypedSpan[]): void {
    const getSpanKey = ({ start, end, type }: TypedSpan): string => `${start} ${end} ${type}`;
    // Deduplicates `expected`, because two slots of one type may annotate the same span.
    const unmatchedSpans = new Map(expected.map((span) => [getSpanKey(span), span.type]));
    for (const type of unmatchedSpans.values()) this.incrementCount(type, 'expected');
    for (const span of found) {
      this.incrementCount(span.type, 'found');
      if (unmatchedSpans.delete(getSpanKey(span))) this.incrementCount(span.type, 'right');
    }
  }

  getScores(): SpanScores {
    const types = [...this.byType.keys()].sort();
    return {
      ...computeScore(this.all),
      byType: types.map((type) => ({ type, ...computeScore(this.byType.get(type)!) })),
    };
  }

  private incrementCount(type: string, countName: keyof Counts): void {
    if (!this.byType.has(type)) this.byType.set(type, { expected: 0, found: 0, right: 0 });
    this.byType.get(type)![countName]++;
    this.all[countName]++;
  }
}
