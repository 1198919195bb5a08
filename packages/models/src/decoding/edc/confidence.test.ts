import { createBytePairTokenizer, Grammar } from '@slotflow/pack';
import { expect, it } from 'vitest';

import { scorePaths } from './confidence.js';

const grammar = new Grammar(
  createBytePairTokenizer({ pieces: ['<s>', '<pad>', '</s>', '<unk>', ...'Ġabxy2'], merges: [] }),
);

it('scores each path of a flat sequence by its own tokens, even if another path has the same names', () => {
  const leaf = new Map([['2', new Map()]]);
  const tree = new Map([
    [
      'a',
      new Map([
        ['x', leaf],
        ['y', leaf],
      ]),
    ],
    ['b', new Map([['x', leaf]])],
  ]);
  const tokens = grammar.createFlatSequence('state', tree).tokens.slice(2, -1);
  const scoreWithPenaltyAt = (index) => {
    const scores = tokens.map((_, tokenIndex) => (tokenIndex === index ? -1 : 0));
    return scorePaths(grammar.parseFlat('state', tokens), { tokens, scores }, grammar).map(
      ({ score }) => score,
    );
  };
  const findTokenIndices = (text) =>
    [...tokens.keys()].filter((index) => tokens[index] === grammar.tokenizer.encode(text)[1]);
  expect(findTokenIndices('2').map(scoreWithPenaltyAt)).toEqual([
    [-1, 0, 0],
    [0, -1, 0],
    [0, 0, -1],
  ]);
  expect(scoreWithPenaltyAt(findTokenIndices('a')[0])).toEqual([-1, -1, 0]);
  // The delimiter after a name counts towards that name's score.
  expect(scoreWithPenaltyAt(findTokenIndices('x')[1] + 1)).toEqual([0, 0, -1]);
});
