/**
 * A grid is quadratic in its word count, so a long utterance is split into windows that overlap by
 * half.
 */
import { splitWords, type Word } from '@slotflow/label';
import { createSubwordTokenizer, type SubwordTokenizer } from '@slotflow/pack';

import type { TaggerSpec } from '../../w2ner/spec.js';
import type { Sentence } from './inputs.js';

const MAX_SUBWORDS_PER_WORD = 8;

export interface Window {
  readonly words: readonly Word[];
  /** The window predicts the entities whose start offset in the text is in `[from, to)`. */
  readonly from: number;
  readonly to: number;
}

export interface WindowReader {
  readonly tokenizer: SubwordTokenizer;
  /** Returns no windows if `text` has no words. */
  splitWindows(text: string): Window[];
  encodeSentence(text: string, window: Window): Sentence;
}

export function createWindowReader({ encoder, settings }: TaggerSpec): WindowReader {
  const tokenizer = createSubwordTokenizer(encoder.subwords);
  const maxSubwords = encoder.sizes.positions - 2;
  const side = Math.min(settings.windowWords, maxSubwords);
  const [stride, margin] = [Math.ceil(side / 2), side >> 2];
  return {
    tokenizer,
    splitWindows(text) {
      const words = splitWords(text);
      const windowCount = Math.min(
        words.length,
        1 + Math.max(0, Math.ceil((words.length - side) / stride)),
      );
      const getBoundary = (index: number): number =>
        index === 0 ? 0 : index === windowCount ? Infinity : words[index * stride + margin]!.start;
      return Array.from({ length: windowCount }, (_, index) => ({
        words: words.slice(index * stride, index * stride + side),
        from: getBoundary(index),
        to: getBoundary(index + 1),
      }));
    },
    encodeSentence(text, { words }) {
      const maxSubwordsPerWord = Math.min(
        MAX_SUBWORDS_PER_WORD,
        Math.floor(maxSubwords / words.length),
      );
      const spans = words.map(({ start, end }) => ({ text: text.slice(start, end), start, end }));
      return tokenizer.encodeWords(
        spans,
        maxSubwordsPerWord,
        Math.min(maxSubwords, MAX_SUBWORDS_PER_WORD * side),
      );
    },
  };
}
