import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { getWordKeys, joinWords, splitWords } from './words.js';

it.each([
  ['English', "It's at 7:30pm, Ann.", ['it', "'", 's', 'at', '7:30', 'pm', ',', 'ann', '.']],
  ['Chinese', '去北京2天', ['去', '北', '京', '2', '天']],
  ['Japanese', 'ラーメンをOK', ['ラ', 'ー', 'メ', 'ン', 'を', 'ok']],
  ['Thai', 'ที่นี่', ['ที่', 'นี่']],
  ['Korean', '서울에', ['서', '울', '에']],
  ['Arabic', 'فُندق، رخيص', ['فُندق', '،', 'رخيص']],
  ['Devanagari', 'दिल्ली में।', ['दिल्ली', 'में', '।']],
  ['emoji', 'ok🍕❤️', ['ok', '🍕', '❤️']],
  ['white space', ' \t\n\u3000', []],
])('splits %s', (_, text, keys) => {
  expect(getWordKeys(text)).toEqual(keys);
});

it.each(['Crème brûlée', '서울역', 'がぎ', 'Việt Nam'])(
  'splits %s identically when decomposed',
  (text) => {
    expect(getWordKeys(text.normalize('NFD'))).toEqual(getWordKeys(text));
  },
);

it('assigns every non-whitespace character to exactly one word, with correct offsets', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 2 }),
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom(...' \n.:1aİß\u0301\u200d𠮷'),
  );
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      let end = 0;
      for (const word of splitWords(text)) {
        const slice = text.slice(word.start, word.end);
        expect(word.start).toBeGreaterThanOrEqual(end);
        expect(text.slice(end, word.start).trim()).toBe('');
        expect(slice).toMatch(/^[^\s\p{Surrogate}]+$/u);
        expect(word.key).toBe(slice.normalize('NFC').toLowerCase());
        end = word.end;
      }
      expect(text.slice(end).trim()).toBe('');
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('joins words with a space only in scripts that use one', () => {
  expect([joinWords(['red', 'fox']), joinWords(['北', '京'])]).toEqual(['red fox', '北京']);
});
