import { expect, it } from 'vitest';

import { createBytePairLexicon, createSubwordLexicon } from './lexicon.js';

it('extracts complete words from WordPiece, in id order', () => {
  const vocab = { harbour: 5, '[CLS]': 0, the: 3, '##ing': 4, a: 1, 1984: 6, 港: 7 };
  expect(createSubwordLexicon({ model: { type: 'WordPiece', vocab } })).toEqual([
    'the',
    'harbour',
    '港',
  ]);
});

it('extracts word-initial subwords from Unigram, most probable first', () => {
  const vocab = Object.entries({ '<s>': 0, '▁hafen': -9, ung: -2, '▁die': -3, '▁': -1 });
  expect(createSubwordLexicon({ model: { type: 'Unigram', vocab } })).toEqual(['die', 'hafen']);
});

it('takes each word once from byte pairs, in lower case', () => {
  const pieces = ['<s>', 'Ġthe', 'ing', 'ĠThe', 'ĠOslo', 'ĠcafÃ©', 'Ġa'];
  expect(createBytePairLexicon({ pieces, merges: [] })).toEqual(['the', 'oslo']);
});
