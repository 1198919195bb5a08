/**
 * Converts sentences to W2NER's input tensors. Subwords, words and cells are each concatenated
 * without padding.
 */
import { type PackedTensor, SHARED_SUBWORD, toVectorTensors } from '@slotflow/pack';

export const DILATIONS = [1, 2, 3];
/** The (row, column) offsets of a cell's eight neighbours. */
export const NEIGHBOUR_OFFSETS = [-1, 0, 1]
  .flatMap((rowOffset) => [-1, 0, 1].map((columnOffset) => [rowOffset, columnOffset] as const))
  .filter(([rowOffset, columnOffset]) => rowOffset !== 0 || columnOffset !== 0);
export const DISTANCE_BUCKET_COUNT = 20;
export const REGION_COUNT = 3;

/** The subword ids of each word, as `encodeWords` returns them. */
export type Sentence = readonly (readonly number[])[];

/**
 * Returns 1 to 9 for a positive `distance` on a log scale, 10 to 18 for a negative one, and 19 for
 * 0.
 */
export function getDistanceBucket(distance: number): number {
  if (distance === 0) return DISTANCE_BUCKET_COUNT - 1;
  return Math.min(9, 32 - Math.clz32(Math.abs(distance))) + (distance < 0 ? 9 : 0);
}

/** No sentence may be empty. `open` and `close` are the ids of the start and end tokens. */
export function createSentenceTensors(
  sentences: readonly Sentence[],
  { open, close }: { readonly open: number; readonly close: number },
): PackedTensor[] {
  const createLists = <Name extends string>(...names: Name[]): Record<Name, number[]> =>
    Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  const text = createLists(
    'token',
    'sequence',
    'pieceToken',
    'pieceWord',
    'wordSentence',
    'wordMirror',
  );
  const grid = createLists('cellRow', 'cellColumn', 'cellDistance', 'cellRegion');
  const cellCount = sentences.reduce((sum, { length }) => sum + length ** 2, 0);
  // A neighbour outside the grid has the index `cellCount`, where the convolution appends a row of
  // zeros.
  const neighbour = new Int32Array(DILATIONS.length * NEIGHBOUR_OFFSETS.length * cellCount).fill(
    cellCount,
  );

  sentences.forEach((words, sentence) => {
    const [firstWord, side] = [text.wordSentence.length, words.length];
    text.token.push(open);
    words.forEach((subwords, row) => {
      for (const subword of subwords) {
        if (subword !== SHARED_SUBWORD) text.token.push(subword);
        text.pieceToken.push(text.token.length - 1);
        text.pieceWord.push(firstWord + row);
      }
      text.wordSentence.push(sentence);
      text.wordMirror.push(firstWord + side - 1 - row);
      for (let column = 0; column < side; column++) {
        const cell = grid.cellRow.push(firstWord + row) - 1;
        grid.cellColumn.push(firstWord + column);
        grid.cellDistance.push(getDistanceBucket(row - column));
        grid.cellRegion.push(column <= row ? 2 : 1);
        let neighbourIndex = cell;
        for (const dilation of DILATIONS) {
          for (const [rowOffset, columnOffset] of NEIGHBOUR_OFFSETS) {
            const [r, c] = [row + dilation * rowOffset, column + dilation * columnOffset];
            if (r >= 0 && r < side && c >= 0 && c < side)
              neighbour[neighbourIndex] = cell + dilation * (rowOffset * side + columnOffset);
            neighbourIndex += cellCount;
          }
        }
      }
    });
    text.token.push(close);
    while (text.sequence.length < text.token.length) text.sequence.push(sentence);
  });
  return [
    ...toVectorTensors({ ...text, ...grid }),
    {
      name: 'cellNeighbour',
      shape: [DILATIONS.length * NEIGHBOUR_OFFSETS.length, cellCount],
      ints: neighbour,
    },
  ];
}
