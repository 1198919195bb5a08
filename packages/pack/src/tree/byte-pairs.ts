import { Tokenizer } from '@huggingface/tokenizers';
import { Counter } from '@slotflow/label';
import { z } from 'zod';

import { memoize } from '../memoize.js';

export const bytePairsSchema = z.object({
  /** Subwords in id order. */
  pieces: z.array(z.string()),
  /** Space-separated subword pairs, in merge order. */
  merges: z.array(z.string()),
});

/** A byte-level BPE vocabulary, like BART's. It encodes any text without unknown tokens. */
export type BytePairs = z.infer<typeof bytePairsSchema>;

/** The special token ids of BART's vocabulary. */
export const BOS = 0;
export const EOS = 2;
const SPECIALS = ['<s>', '<pad>', '</s>', '<unk>'];

export interface BytePairTokenizer {
  readonly size: number;
  /** Encodes with a leading space, so the ids of `text` do not depend on its position. */
  encode(text: string): readonly number[];
  decode(ids: readonly number[]): string;
}

const BYTE_LEVEL = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true };

/**
 * Builds a tokenizer without added tokens, so that a literal `</s>` in user input is encoded as
 * plain text.
 */
function buildTokenizer({ pieces, merges }: BytePairs): Tokenizer {
  const vocab = Object.fromEntries(pieces.map((subword, id) => [subword, id]));
  const model = { type: 'BPE', vocab, merges };
  const parts = {
    normalizer: null,
    pre_tokenizer: BYTE_LEVEL,
    post_processor: null,
    decoder: BYTE_LEVEL,
  };
  return new Tokenizer({ added_tokens: [], ...parts, model }, {});
}

export function createBytePairTokenizer(pairs: BytePairs): BytePairTokenizer {
  const tokenizer = buildTokenizer(pairs);
  return {
    size: pairs.pieces.length,
    encode: memoize((text) => tokenizer.encode(` ${text}`).ids),
    decode: (ids) =>
      ids.length === 0
        ? ''
        : tokenizer.decode([...ids], { clean_up_tokenization_spaces: false }).trim(),
  };
}

/**
 * Returns the character for each byte: the byte itself if printable, or else the next from U+0100.
 */
function createByteAlphabet(): string[] {
  let nextCodePoint = 0x100;
  return Array.from({ length: 256 }, (_, byte) => {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    return String.fromCharCode(printable ? byte : nextCodePoint++);
  });
}

/**
 * Learns up to `count` merges from `texts`, most frequent pair first. The result is deterministic.
 */
export async function fitBytePairs(
  texts: AsyncIterable<string>,
  count: number,
): Promise<BytePairs> {
  const pieces = new Set([...SPECIALS, ...createByteAlphabet()]);
  const splitter = buildTokenizer({ pieces: [...pieces], merges: [] }).pre_tokenizer!;
  const wordCounts = new Counter();
  for await (const text of texts) for (const word of splitter(` ${text}`)) wordCounts.add(word);
  // Each subword is surrounded by spaces, so that string replacement merges only complete subwords.
  const words = wordCounts
    .getRankedEntries()
    .slice(0, 5 * count)
    .map(([word, frequency]) => ({ spelt: ` ${[...word].join('  ')} `, uses: frequency }));
  const pairs = new Map<string, number>();
  const countPairs = (segmented: string, frequency: number): void =>
    segmented
      .trim()
      .split('  ')
      .forEach((subword, i, all) => {
        if (i > 0)
          pairs.set(
            `${all[i - 1]} ${subword}`,
            (pairs.get(`${all[i - 1]} ${subword}`) ?? 0) + frequency,
          );
      });
  for (const { spelt: segmented, uses: frequency } of words) countPairs(segmented, frequency);

  const merges: string[] = [];
  while (merges.length < count) {
    let [bestPair, maxFrequency] = ['', 1];
    for (const [pair, frequency] of pairs)
      if (frequency > maxFrequency) [bestPair, maxFrequency] = [pair, frequency];
    if (!bestPair) break;
    const [separated, joined] = [` ${bestPair.replace(' ', '  ')} `, bestPair.replace(' ', '')];
    merges.push(bestPair);
    pieces.add(joined);
    for (const word of words.filter(({ spelt: segmented }) => segmented.includes(separated))) {
      countPairs(word.spelt, -word.uses);
      word.spelt = word.spelt.split(separated).join(` ${joined} `);
      countPairs(word.spelt, word.uses);
    }
  }
  return { pieces: [...pieces], merges };
}
