import { expect, it } from 'vitest';

import {
  createWordTokenizer,
  encodeCharNgrams,
  MARKERS,
  NGRAM_BUCKET_COUNT,
  UNKNOWN,
} from './tokenizer.js';

it('assigns known words distinct ids, in any case or composition, with UTF-16 offsets', () => {
  const tokenizer = createWordTokenizer(['café', '京']);
  const text = '🍕 CAFE\u0301 café 北京';
  const tokens = tokenizer.encode(text);
  const slices = tokens.map(({ start, end }) => text.slice(start, end));
  expect(slices).toEqual(['🍕', 'CAFE\u0301', 'café', '北', '京']);
  const [pizza, decomposed, composed, north, capital] = tokens.map(({ id }) => id);
  expect([pizza, north, decomposed]).toEqual([UNKNOWN, UNKNOWN, composed]);
  const ids = [UNKNOWN, MARKERS.user, MARKERS.system, composed, capital];
  expect(ids.toSorted()).toEqual([...Array(tokenizer.size).keys()]);
});

it('shares most n-gram buckets between an inflected word and its stem', () => {
  const getNgramBuckets = (word) => [...encodeCharNgrams([[word]]).gram];
  const countSharedBuckets = (a, b) =>
    getNgramBuckets(a).filter((row) => getNgramBuckets(b).includes(row)).length /
    getNgramBuckets(a).length;
  expect(countSharedBuckets('günstig', 'günstiges')).toBeGreaterThan(0.7);
  expect(countSharedBuckets('günstig', 'teuer')).toBe(0);
});

it('averages each form’s rows, and bounds the cost of a very long word', () => {
  const { gram, gramForm, formScale } = encodeCharNgrams([
    ['a'],
    ['blue', 'heron'],
    [],
    ['x'.repeat(1e5)],
  ]);
  const weights = [0, 0, 0, 0];
  for (const form of gramForm) weights[form] += formScale[form];
  expect(weights).toEqual([1, 1, 0, 1].map((weight) => expect.closeTo(weight, 5)));
  expect(gram.length).toBeLessThan(200);
  expect(gram.every((row) => row >= 0 && row < NGRAM_BUCKET_COUNT)).toBe(true);
});
