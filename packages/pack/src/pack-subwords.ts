import type { DialogWindow } from './dialog-window.js';
import { type PackedTensor, toVectorTensors } from './packed-batch.js';
import { computePrefixEnds } from './pce.js';
import type { SubwordTokenizer } from './subwords.js';
import { SHARED_SUBWORD } from './word-alignment.js';

/**
 * The subword limit per word. Together with the window size, it bounds the cost of text with many
 * unknown words.
 */
const MAX_SUBWORDS_PER_WORD = 5;
/**
 * The additional subword allowance per utterance, so that a short utterance with a long compound
 * word is not truncated.
 */
const EXTRA_SUBWORDS = 32;

/**
 * Packs a pretrained encoder's inputs: each utterance as [CLS], subwords, [SEP]. Every subword has
 * `pieceWindow`, `pieceUtterance` and `piecePrefixEnd`. Subwords not yet encoded also have `piece`
 * (the id), `piecePosition` in the utterance, and `pieceToken`: the word token's index, or the
 * marker's for [CLS] and [SEP]. `replacedTexts` overrides the text by token index.
 * With `wholeUtterance` a subword can span tokens, so `pieceToken` has one entry per (subword,
 * token) pair, and `linkPiece` has that pair's index in `piece`.
 */
export function packSubwords(
  windows: readonly DialogWindow[],
  { open, close, encodeWords, wholeUtterance }: SubwordTokenizer,
  replacedTexts: ReadonlyMap<number, string>,
): PackedTensor[] {
  const [piece, piecePosition, pieceToken]: [number[], number[], number[]] = [[], [], []];
  const [pieceWindow, pieceUtterance, linkPiece]: [number[], number[], number[]] = [[], [], []];
  let row = 0;
  const piecePrefixEnd = windows.flatMap(({ utterances, encoded = 0 }, window) => {
    const lengths = utterances.map(({ turn, tokens }, utterance) => {
      const isNew = utterance >= encoded;
      let length = 0;
      const appendSubword = (id: number, token: number): void => {
        if (id !== SHARED_SUBWORD) {
          pieceWindow.push(window);
          pieceUtterance.push(utterance);
          if (isNew) {
            piece.push(id);
            piecePosition.push(length);
          }
          length++;
        }
        if (!isNew) return;
        linkPiece.push(piece.length - 1);
        pieceToken.push(row + token);
      };
      appendSubword(open, 0);
      const words = tokens.slice(1).map(({ start, end }, index) => ({
        text: (isNew && replacedTexts.get(row + index + 1)) || turn.text.slice(start, end),
        start,
        end,
      }));
      const maxTotal = MAX_SUBWORDS_PER_WORD * words.length + EXTRA_SUBWORDS;
      encodeWords(words, MAX_SUBWORDS_PER_WORD, maxTotal).forEach((ids, index) => {
        for (const id of ids) appendSubword(id, index + 1);
      });
      appendSubword(close, 0);
      if (isNew) row += tokens.length;
      return length;
    });
    return computePrefixEnds(lengths);
  });
  return toVectorTensors({
    piece,
    piecePosition,
    pieceToken,
    pieceWindow,
    pieceUtterance,
    piecePrefixEnd,
    ...(wholeUtterance && { linkPiece }),
  });
}
