/** Assigns the subwords of a SentencePiece tokenizer to words. One subword can span several words. */

/**
 * A sentinel in a word's ids, meaning that the preceding subword also covers this word. It is not a
 * vocabulary id.
 */
export const SHARED_SUBWORD = -1;

export interface TextSpan {
  readonly text: string;
  /** Offsets in the utterance. Equal `end` and `start` mean that no whitespace separates two words. */
  readonly start: number;
  readonly end: number;
}

/** Groups words into the runs between whitespace, which SentencePiece segments independently. */
export function groupAdjacentWords(words: readonly TextSpan[]): string[][] {
  const runs: string[][] = [];
  words.forEach(({ text, start }, index) => {
    if (words[index - 1]?.end === start) runs.at(-1)!.push(text);
    else runs.push([text]);
  });
  return runs;
}

/** Returns the length of `normalizedText`, excluding whitespace and word-start markers. */
export function countCharacters(normalizedText: string): number {
  return normalizedText.replaceAll(/[\s▁]/g, '').length;
}

/**
 * Returns, for each word, the ids of the subwords that start in it. Lengths are results of
 * `countCharacters`.
 */
export function alignSubwords(
  wordLengths: readonly number[],
  ids: readonly number[],
  subwordLengths: readonly number[],
): number[][] {
  let [subwordIndex, subwordOffset, wordEnd] = [0, 0, 0];
  return wordLengths.map((wordLength, wordIndex) => {
    const wordIds = subwordOffset > wordEnd ? [SHARED_SUBWORD] : [];
    wordEnd += wordLength;
    const isLastWord = wordIndex === wordLengths.length - 1;
    while (subwordIndex < ids.length && (subwordOffset < wordEnd || isLastWord)) {
      wordIds.push(ids[subwordIndex]!);
      subwordOffset += subwordLengths[subwordIndex++]!;
    }
    // Normalization deletes some characters, such as control characters.
    return wordIds.length > 0 ? wordIds : [SHARED_SUBWORD];
  });
}
