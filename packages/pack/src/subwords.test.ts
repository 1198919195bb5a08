import { splitWords } from '@slotflow/label';
import { expect, it } from 'vitest';

import { packSubwords } from './pack-subwords.js';
import { createSubwordTokenizer } from './subwords.js';
import { SHARED_SUBWORD } from './word-alignment.js';

const VOCABULARY = '<s> </s> <unk> ▁ ▁我想 餐厅 我 想 餐 厅 订 ▁gut . ▁. a ▁a fi < / s >'.split(
  ' ',
);
const sentencePiece = {
  normalizer: { type: 'NFKC' },
  pre_tokenizer: {
    type: 'Sequence',
    pretokenizers: [
      { type: 'WhitespaceSplit' },
      { type: 'Metaspace', replacement: '▁', add_prefix_space: true },
    ],
  },
  model: { type: 'Unigram', unk_id: 2, vocab: VOCABULARY.map((subword) => [subword, -1]) },
};
const tokenizer = createSubwordTokenizer({ ...sentencePiece, wholeUtterance: true });
const listSpans = (text) =>
  splitWords(text).map((word) => ({ ...word, text: text.slice(word.start, word.end) }));
const formatWords = (words) =>
  words.map((ids) => ids.map((id) => (id === SHARED_SUBWORD ? '~' : VOCABULARY[id])).join('+'));

it.each([
  ['我想订餐厅', ['▁我想', '~', '订', '餐厅', '~']],
  ['gut. gut .', ['▁gut', '.', '▁gut', '▁.']],
  ['ﬁ.餐', ['▁+fi', '.', '餐']],
  ['订龘𠀀餐厅', ['▁+订', '<unk>', '~', '餐厅', '~']],
])('encodes %s as one string, and aligns the subwords with its words', (text, expected) => {
  const words = tokenizer.encodeWords(listSpans(text), 5);
  expect(formatWords(words)).toEqual(expected);
  expect(words.flat().filter((id) => id !== SHARED_SUBWORD)).toEqual(tokenizer.encode(text));
});

it('encodes each word separately for a model stored without wholeUtterance', () => {
  const words = createSubwordTokenizer(sentencePiece).encodeWords(listSpans('我想 gut.'), 5);
  expect(formatWords(words)).toEqual(['▁+我', '▁+想', '▁gut', '▁.']);
});

it('treats a special token in the text as text', () => {
  expect(tokenizer.encodeWords(listSpans('gut</s>'), 5).flat()).not.toContain(tokenizer.close);
});

it('truncates words only when the utterance exceeds its limit', () => {
  const countIds = (text) => tokenizer.encodeWords(listSpans(text), 5).flat().length;
  expect([countIds('aaaaaaaa gut'), countIds(`${'a'.repeat(99)} gut`)]).toEqual([9, 6]);
});

it('links every token to its subwords, and a shared subword to each of its tokens', () => {
  const text = '我想订';
  const utterance = { turn: { text }, tokens: [{ start: 0, end: 0 }, ...splitWords(text)] };
  const windows = [{ utterances: [utterance, utterance], encoded: 1 }, { utterances: [utterance] }];
  const tensors = Object.fromEntries(
    packSubwords(windows, tokenizer, new Map()).map(({ name, ints }) => [name, [...ints]]),
  );
  expect(tensors).toMatchObject({
    piece: [0, 4, 10, 1, 0, 4, 10, 1],
    linkPiece: [0, 1, 1, 2, 3, 4, 5, 5, 6, 7],
    pieceToken: [0, 1, 2, 3, 0, 4, 5, 6, 7, 4],
    pieceWindow: [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1],
  });
});
