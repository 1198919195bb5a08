import { Tokenizer } from '@huggingface/tokenizers';
import { isJsonObject } from '@slotflow/core';
import { z } from 'zod';

import { memoize } from './memoize.js';
import {
  alignSubwords,
  countCharacters,
  groupAdjacentWords,
  SHARED_SUBWORD,
  type TextSpan,
} from './word-alignment.js';

const partSchema = z.custom<Record<string, unknown>>(isJsonObject, 'expected an object');

export const subwordsSchema = z.object({
  normalizer: partSchema.nullable(),
  pre_tokenizer: partSchema,
  model: z.looseObject({
    // The original BERT tokenizer files have no `type`.
    type: z.enum(['WordPiece', 'Unigram']).default('WordPiece'),
    vocab: z.custom<object>((vocab) => typeof vocab === 'object' && vocab !== null),
  }),
  /**
   * If true, words are encoded in context. If absent, as for WordPiece, each word is encoded
   * separately.
   */
  wholeUtterance: z.literal(true).optional(),
});

/** The parts of a pretrained encoder's tokenizer.json that turn text into ids. */
export type Subwords = z.infer<typeof subwordsSchema>;

export interface SubwordTokenizer {
  /** The ids of [CLS], [SEP] and [UNK], or of the vocabulary's equivalents. */
  readonly open: number;
  readonly close: number;
  readonly unknown: number;
  /**
   * Returns the subword ids of `text`, without adding special tokens. A literal `[SEP]` in `text`
   * is encoded as plain text.
   */
  encode(text: string): readonly number[];
  /**
   * Like `encode`, but returns 1 to `maxSubwords` ids, so that every word has a subword
   * representation.
   */
  encodeWord(word: string, maxSubwords: number): readonly number[];
  /**
   * The ids of each word of an utterance: at least one, which can be `SHARED_SUBWORD`. With
   * `wholeUtterance`, words are truncated to `maxPerWord` only if their total exceeds `maxTotal`.
   */
  encodeWords(
    words: readonly TextSpan[],
    maxPerWord: number,
    maxTotal?: number,
  ): (readonly number[])[];
  readonly wholeUtterance: boolean;
}

export function createSubwordTokenizer({
  wholeUtterance,
  ...subwords
}: Subwords): SubwordTokenizer {
  const parts = { added_tokens: [], post_processor: null, decoder: null, ...subwords };
  const tokenizer = new Tokenizer(parts, {});
  const getSpecialTokenId = (bert: string, other: string): number =>
    tokenizer.token_to_id(bert) ?? tokenizer.token_to_id(other) ?? 0;
  const unknown = getSpecialTokenId('[UNK]', '<unk>');
  const encode = memoize((text) => tokenizer.encode(text).ids);
  function encodeWord(word: string, maxSubwords: number): readonly number[] {
    const ids = encode(word);
    return ids.length === 0
      ? [unknown]
      : ids.length > maxSubwords
        ? ids.slice(0, maxSubwords)
        : ids;
  }
  const measureText = (text: string): number =>
    countCharacters(tokenizer.normalizer?.normalize(text) ?? text);
  // The key is the words of one run, joined by spaces, which no word contains.
  const encodeRun = memoize((key): (readonly number[])[] => {
    const words = key.split(' ');
    const { ids, tokens } = tokenizer.encode(words.join(''));
    // A special token such as `</s>` is in the vocabulary, but must be encoded as plain text in
    // user input.
    if (tokens.some((token, index) => ids[index] !== unknown && /^<.+>$/.test(token)))
      return words.map((word) => encodeWord(word, Infinity));
    return alignSubwords(words.map(measureText), ids, tokens.map(countCharacters));
  });
  return {
    open: getSpecialTokenId('[CLS]', '<s>'),
    close: getSpecialTokenId('[SEP]', '</s>'),
    unknown,
    wholeUtterance: wholeUtterance ?? false,
    encode,
    encodeWord,
    encodeWords(words, maxPerWord, maxTotal = maxPerWord * words.length) {
      if (!wholeUtterance) return words.map(({ text }) => encodeWord(text, maxPerWord));
      const wordIds = groupAdjacentWords(words).flatMap((run) => encodeRun(run.join(' ')));
      const total = wordIds.reduce(
        (sum, ids) => sum + ids.length - Number(ids[0] === SHARED_SUBWORD),
        0,
      );
      return total > maxTotal ? wordIds.map((ids) => ids.slice(0, maxPerWord)) : wordIds;
    },
  };
}

/** Returns the fields that identify the pretrained tokenizer, independent of `wholeUtterance`. */
export function selectPretrainedParts({ normalizer, pre_tokenizer, model }: Subwords): Subwords {
  return { normalizer, pre_tokenizer, model };
}
