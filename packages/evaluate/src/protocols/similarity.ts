/** The two fuzzywuzzy scores that public scorers use, from 0 to 100, over code points. */
import { formatLimit, InputError, LIMITS, quoteText } from '@slotflow/core';

type Chars = readonly string[];

/** Throws if `a.length * b.length`, the cost of a fuzzy match, exceeds `LIMITS.fuzzyPairs`. */
export function checkComparable(a: string, b: string): void {
  if (a.length * b.length <= LIMITS.fuzzyPairs) return;
  throw new InputError({
    cause: `the lengths of the values ${quoteText(a)} and ${quoteText(b)} multiply to more than the limit of ${formatLimit('fuzzyPairs')} for a fuzzy match`,
    remedy: 'Shorten them, or use the strict protocol.',
  });
}

/** Rounds half to even, as Python does. */
function computeMatchPercent(matched: number, total: number): number {
  const exact = 100 * ((2 * matched) / total);
  return exact % 1 === 0.5 ? 2 * Math.round(exact / 2) : Math.round(exact);
}

/**
 * Counts Ratcliff-Obershelp matches: the first longest common substring, then recursively on its
 * left and right.
 */
function countBlockMatches(a: Chars, b: Chars): number {
  let [length, startA, startB] = [0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++) {
      if (i > 0 && j > 0 && a[i - 1] === b[j - 1]) continue;
      let matchLength = 0;
      while (i + matchLength < a.length && a[i + matchLength] === b[j + matchLength]) matchLength++;
      if (matchLength > length) [length, startA, startB] = [matchLength, i, j];
    }
  }
  if (length === 0) return 0;
  const before = countBlockMatches(a.slice(0, startA), b.slice(0, startB));
  return before + length + countBlockMatches(a.slice(startA + length), b.slice(startB + length));
}

/** Returns the length of the longest common subsequence. */
function computeLcsLength(a: Chars, b: Chars): number {
  let row = new Array<number>(b.length + 1).fill(0);
  for (const char of a) {
    const next = [0];
    b.forEach((other, j) =>
      next.push(char === other ? row[j]! + 1 : Math.max(row[j + 1]!, next[j]!)),
    );
    row = next;
  }
  return row[b.length]!;
}

/** fuzzywuzzy deletes U+0080 to U+00FF, so `café` becomes `caf`. */
function sortWords(text: string): string {
  const cleaned = text.replace(/[\u0080-\u00ff]/g, '').toLowerCase();
  return (cleaned.match(/[\p{L}\p{N}_]+/gu) ?? []).sort().join(' ');
}

/** `token_sort_ratio` on difflib, which is what the SGD scorer's requirements install. */
export function computeTokenSortRatio(gold: string, predicted: string): number {
  const [a, b] = [sortWords(gold), sortWords(predicted)];
  if (a === b) return 100;
  checkComparable(a, b);
  const [left, right] = [[...a], [...b]];
  return computeMatchPercent(countBlockMatches(left, right), left.length + right.length);
}

/**
 * Returns the offsets in `b` at which characters of `a` match, in the minimal edit script that
 * python-Levenshtein selects. Other offsets are not tried, so a substring may score below 100.
 */
function findAlignmentShifts(a: Chars, b: Chars): Set<number> {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  let [i, j] = [a.length - start, b.length - start];
  const isEqual = (x: number, y: number): boolean => a[start + x] === b[start + y];
  while (i > 0 && isEqual(i - 1, j - 1)) [i, j] = [i - 1, j - 1];
  // The cost matrix has shape [characters of b, characters of a], excluding the common prefix.
  const costs = [Array.from({ length: i + 1 }, (_, x) => x)];
  for (let y = 0; y < j; y++) {
    const [previousRow, row] = [costs[y]!, [y + 1]];
    for (let x = 0; x < i; x++) {
      row.push(
        Math.min(row[x]! + 1, previousRow[x + 1]! + 1, previousRow[x]! + Number(!isEqual(x, y))),
      );
    }
    costs.push(row);
  }
  const shifts = new Set([b.length - a.length, ...(start > 0 ? [0] : [])]);
  const getCostDelta = (y: number, x: number): number => costs[y]![x]! - costs[y]![x - 1]!;
  while (i > 0 && j > 0) {
    if (getCostDelta(j, i) > 0) i--;
    else if (getCostDelta(--j, i) >= 0 && isEqual(--i, j)) shifts.add(Math.max(0, j - i));
  }
  return shifts;
}

/**
 * Implements `partial_ratio` on python-Levenshtein: the best match of the shorter text against
 * windows of the longer.
 */
export function computePartialRatio(a: string, b: string): number {
  if (a === b) return 100;
  if (a === '' || b === '') return 0;
  checkComparable(a, b);
  const [x, y] = [[...a], [...b]];
  const [shorter, longer] = x.length <= y.length ? [x, y] : [y, x];
  const scores = [...findAlignmentShifts(shorter, longer)].map((shift) => {
    const window = longer.slice(shift, shift + shorter.length);
    return computeMatchPercent(computeLcsLength(shorter, window), shorter.length + window.length);
  });
  return Math.max(...scores);
}
