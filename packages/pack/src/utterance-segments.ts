/**
 * Splits an utterance that exceeds a network's input limit into sentences, which the network
 * processes as separate rounds.
 */
import { type LabelledUtterance, splitWords, type Word } from '@slotflow/label';

/**
 * The minimum word count of a segment. A shorter sentence is merged with the next sentence, which
 * bounds the number of rounds.
 */
const MIN_SEGMENT_WORDS = 6;
/**
 * The maximum word count of a segment. A longer sentence is split into overlapping segments, so
 * that each value is fully contained in one segment.
 */
const MAX_SEGMENT_WORDS = 40;
const OVERLAP_WORDS = 10;
const SENTENCE_END = /^[.!?。！？؟।]$/u;

export interface Segment {
  readonly turn: LabelledUtterance;
  /** The offset of the segment's text in the original utterance, in UTF-16 code units. */
  readonly offset: number;
}

/** Returns the `[start, end)` range of indices into `words` for each segment. */
function findRanges(turn: LabelledUtterance, words: readonly Word[]): [number, number][] {
  const insideMention = new Uint8Array(turn.text.length);
  for (const { start, end } of turn.mentions) insideMention.fill(1, start + 1, end);
  const getGap = (index: number): string =>
    turn.text.slice(words[index - 1]!.end, words[index]!.start);
  const canStart = (index: number): boolean =>
    !insideMention[words[index]!.start] && (getGap(index) !== '' || words[index - 1]!.key > '~');
  const startsSentence = (index: number): boolean =>
    canStart(index) && (SENTENCE_END.test(words[index - 1]!.key) || getGap(index).includes('\n'));
  /** Returns the last word index in `(min, max]` at which a segment can start, or else `max`. */
  function findSegmentStart(min: number, max: number): number {
    for (let index = max; index > min; index--) if (canStart(index)) return index;
    return max;
  }

  const ranges: [number, number][] = [];
  let start = 0;
  for (let index = 1; index < words.length; index++) {
    if (index - start >= MIN_SEGMENT_WORDS && startsSentence(index)) {
      ranges.push([start, index]);
      start = index;
    } else if (index - start >= MAX_SEGMENT_WORDS) {
      const end = findSegmentStart(index - OVERLAP_WORDS, index);
      ranges.push([start, end]);
      start = findSegmentStart(end - 2 * OVERLAP_WORDS + 1, end - OVERLAP_WORDS);
    }
  }
  return [...ranges, [start, words.length]];
}

/**
 * Splits `turn` into segments. `fitsUtterance` returns whether a text needs no truncation; an
 * utterance that fits is returned as one segment.
 */
export function splitUtterance(
  turn: LabelledUtterance,
  fitsUtterance: (text: string) => boolean,
): Segment[] {
  const words = fitsUtterance(turn.text) ? [] : splitWords(turn.text);
  if (words.length < 2) return [{ turn, offset: 0 }];

  function createSegments([first, end]: [number, number]): Segment[] {
    const [offset, endOffset] = [words[first]!.start, words[end - 1]!.end];
    const text = turn.text.slice(offset, endOffset);
    if (end - first > 1 && !fitsUtterance(text)) {
      const middle = (first + end) >> 1;
      return [...createSegments([first, middle]), ...createSegments([middle, end])];
    }
    const mentions = turn.mentions
      .filter((mention) => mention.start >= offset && mention.end <= endOffset)
      .map((mention) => ({ ...mention, start: mention.start - offset, end: mention.end - offset }));
    const marks = turn.marks.filter((mark) => mentions.some(({ type }) => type === mark));
    return [
      {
        turn: { speaker: turn.speaker, text, state: turn.state, mentions, marks, isSegment: true },
        offset,
      },
    ];
  }
  return findRanges(turn, words).flatMap(createSegments);
}
