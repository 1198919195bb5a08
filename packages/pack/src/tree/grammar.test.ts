import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { createBytePairTokenizer, EOS, fitBytePairs } from './byte-pairs.js';
import { ADDED_TOKENS, Grammar } from './grammar.js';
import { buildTree, getLevels, TASKS } from './tree.js';

async function* repeatTexts(text) {
  yield* [text, text];
}
const pairs = await fitBytePairs(repeatTexts('hotel area north stars train'), 100);
const grammar = new Grammar(createBytePairTokenizer(pairs));
const encodeWord = (text) => grammar.tokenizer.encode(text);
const getDelimiter = (level, name) => grammar.getDelimiterToken(level, name);
const sortPaths = (paths) => [...new Set(paths.map((path) => JSON.stringify(path)))].sort();

const name = fc
  .oneof(
    fc.constantFrom('a', 'b', '</s>', '<s>', '__proto__'),
    fc.string({ unit: 'grapheme', maxLength: 5 }),
  )
  .map((text) => text.trim())
  .filter(Boolean);
const goldTree = fc.constantFrom(...TASKS).chain((task) => {
  const length = getLevels(task).length;
  return fc.tuple(
    fc.constant(task),
    fc.array(fc.array(name, { minLength: length, maxLength: length })),
  );
});

it('learns complete words, and encodes any other text', () => {
  expect(encodeWord('hotel north')).toHaveLength(2);
  expect(grammar.tokenizer.decode(encodeWord('東京 🙂 </s>'))).toBe('東京 🙂 </s>');
  expect(encodeWord('</s>')).not.toContain(EOS);
});

it('numbers the added tokens as the paper does', () => {
  const base = pairs.pieces.length;
  expect(ADDED_TOKENS).toBe(115);
  expect(grammar.frameUtterance([], 'user', 0)).toEqual([base, base + 1]);
  expect(grammar.frameUtterance([], 'system', 23)).toEqual([base + 94, base + 95]);
  expect([getDelimiter('domain', 'ancestor'), getDelimiter('value', 'close')]).toEqual([
    base + 96,
    base + 111,
  ]);
  expect(grammar.createTaskPrompt('state')).toEqual([EOS, base + 113]);
});

it('writes one sequence for each inner node, with its children in order', () => {
  const tree = buildTree([
    ['hotel', 'stars', 'north'],
    ['hotel', 'area', 'north'],
  ]);
  const [root, hotel, area] = grammar
    .createTreeSequences('state', tree)
    .map(({ tokens, prompt }) => [tokens.slice(2, prompt), tokens.slice(prompt)]);
  const underHotel = [getDelimiter('domain', 'ancestor'), ...encodeWord('hotel')];
  expect(root).toEqual([
    [getDelimiter('domain', 'open')],
    [...encodeWord('hotel'), getDelimiter('domain', 'close'), EOS],
  ]);
  expect(hotel).toEqual([
    [...underHotel, getDelimiter('slot', 'open')],
    [
      ...encodeWord('area'),
      getDelimiter('slot', 'separator'),
      ...encodeWord('stars'),
      getDelimiter('slot', 'close'),
      EOS,
    ],
  ]);
  expect(area).toEqual([
    [
      ...underHotel,
      getDelimiter('slot', 'ancestor'),
      ...encodeWord('area'),
      getDelimiter('value', 'open'),
    ],
    [...encodeWord('north'), getDelimiter('value', 'close'), EOS],
  ]);
});

it('round-trips every tree through its node sequences', () => {
  fc.assert(
    fc.property(goldTree, ([task, paths]) => {
      const answers = new Map(
        grammar
          .createTreeSequences(task, buildTree(paths))
          .map(({ tokens, prompt }) => [tokens.slice(0, prompt).join(), tokens.slice(prompt)]),
      );
      const collectPaths = (path) => {
        const level = getLevels(task)[path.length];
        if (!level) return [path];
        const answer = answers.get(grammar.createNodePrompt(task, path).join());
        return grammar
          .parseChildren(level, answer)
          .flatMap((child) => collectPaths([...path, child]));
      };
      expect(sortPaths(collectPaths([]))).toEqual(sortPaths(paths));
    }),
    { seed: 1 },
  );
});

it('round-trips every tree through its flat sequence', () => {
  fc.assert(
    fc.property(goldTree, ([task, paths]) => {
      const { tokens } = grammar.createFlatSequence(task, buildTree(paths));
      expect(sortPaths(grammar.parseFlat(task, tokens.slice(2)))).toEqual(sortPaths(paths));
    }),
    { seed: 2 },
  );
});

it('parses only complete paths from arbitrary tokens', () => {
  const token = fc.oneof(
    fc.nat(grammar.size - 1),
    fc.integer({ min: grammar.size - 19, max: grammar.size - 1 }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...TASKS),
      fc.array(token, { maxLength: 200, size: 'max' }),
      (task, tokens) => {
        for (const path of grammar.parseFlat(task, tokens))
          expect(path.filter(Boolean)).toHaveLength(getLevels(task).length);
        expect(grammar.parseChildren('slot', tokens)).not.toContain('');
      },
    ),
    { seed: 3 },
  );
});

it('drops only the names adjacent to a missing delimiter', () => {
  const encodeOpenedName = (level, text) => [getDelimiter(level, 'open'), ...encodeWord(text)];
  const tokens = [
    ...[
      ...encodeOpenedName('domain', 'hotel'),
      ...encodeOpenedName('slot', 'area'),
      ...encodeOpenedName('value', 'north'),
    ],
    ...[getDelimiter('slot', 'separator'), ...encodeWord('stars')],
    ...[
      getDelimiter('domain', 'separator'),
      ...encodeWord('train'),
      ...encodeOpenedName('value', 'north'),
    ],
  ];
  expect(grammar.parseFlat('state', tokens)).toEqual([['hotel', 'area', 'north']]);
});
