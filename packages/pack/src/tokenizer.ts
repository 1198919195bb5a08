import { splitWords, type Word } from '@slotflow/label';

import { memoize } from './memoize.js';

/** Reserved ids, which precede the vocabulary ids. Each utterance starts with a speaker marker. */
export const UNKNOWN = 0;
export const MARKERS = { user: 1, system: 2 } as const;
const RESERVED_ID_COUNT = 3;

/** The row count of the table that character 4-grams are hashed into. */
export const NGRAM_BUCKET_COUNT = 8192;
const NGRAM_LENGTH = 4;
/**
 * The maximum number of a word's characters used for n-grams, which bounds the cost of a long
 * token.
 */
const MAX_NGRAM_WORD_LENGTH = 48;

export interface Token extends Word {
  readonly id: number;
}

export interface Tokenizer {
  readonly size: number;
  /** Returns the tokens of `text` with their UTF-16 offsets. */
  encode(text: string): Token[];
}

/** Creates a tokenizer of lowercase words, or of characters in scripts without spaces. */
export function createWordTokenizer(vocabulary: readonly string[]): Tokenizer {
  const ids = new Map(vocabulary.map((word, index) => [word, RESERVED_ID_COUNT + index]));
  return {
    size: RESERVED_ID_COUNT + vocabulary.length,
    encode: (text) =>
      splitWords(text).map(({ key, start, end }) => ({
        key,
        start,
        end,
        id: ids.get(key) ?? UNKNOWN,
      })),
  };
}

/**
 * Returns the hash buckets of `word`'s character n-grams, which represent unknown and inflected
 * words.
 */
function hashCharNgrams(word: string): number[] {
  const framed = `<${word.slice(0, MAX_NGRAM_WORD_LENGTH)}>`;
  return Array.from({ length: Math.max(1, framed.length - NGRAM_LENGTH + 1) }, (_, start) => {
    // The FNV-1a hash. Stored models depend on these hash values.
    let hash = 0x811c9dc5;
    for (let i = start; i < Math.min(start + NGRAM_LENGTH, framed.length); i++) {
      hash = Math.imul(hash ^ framed.charCodeAt(i), 0x01000193);
    }
    return (hash >>> 8) % NGRAM_BUCKET_COUNT;
  });
}

const getCachedCharNgrams = memoize(hashCharNgrams);

/**
 * Flattens the n-gram buckets of `forms`. A form's vector is `formScale` times the sum of its
 * buckets' rows.
 */
export function encodeCharNgrams(forms: readonly (readonly string[])[]): {
  gram: Int32Array;
  gramForm: Int32Array;
  formScale: Float32Array;
} {
  const gram: number[] = [];
  const gramForm: number[] = [];
  const formScale = new Float32Array(forms.length);
  forms.forEach((words, form) => {
    const first = gram.length;
    for (const word of words) {
      for (const row of getCachedCharNgrams(word)) {
        gram.push(row);
        gramForm.push(form);
      }
    }
    formScale[form] = 1 / Math.max(1, gram.length - first);
  });
  return { gram: new Int32Array(gram), gramForm: new Int32Array(gramForm), formScale };
}
