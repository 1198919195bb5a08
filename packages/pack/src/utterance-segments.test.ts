import { expect, it } from 'vitest';

import { splitUtterance } from './utterance-segments.js';

const fitsUtterance = (text) => text.split(' ').length <= 50;
const splitText = (text, mentions = [], marks = []) =>
  splitUtterance({ speaker: 'user', text, mentions, marks }, fitsUtterance);
const FILLER = 'The weather was mild all of that week. '.repeat(20);

it('does not split an utterance that fits', () => {
  expect(splitText('One. Two.').map(({ turn }) => turn.text)).toEqual(['One. Two.']);
});

it('splits at sentences, and moves mentions and marks to their segment', () => {
  const start = FILLER.length + 'Please write to me at '.length;
  const mention = { start, end: start + 13, type: 'email', value: 'a.b@c.example' };
  const segments = splitText(
    `${FILLER}Please write to me at a.b@c.example now. ${FILLER}`,
    [mention],
    ['email'],
  );
  expect(segments).toHaveLength(41);
  expect(segments.filter(({ turn }) => turn.marks.length > 0)).toMatchObject([
    { offset: FILLER.length, turn: { mentions: [{ start: 22, end: 35 }] } },
  ]);
});

it('keeps every pair of adjacent words together in a text with no punctuation', () => {
  const words = Array.from(
    { length: 500 },
    (_, index) => 'w'.repeat(1 + (index % 7)) + 'x'.repeat(index / 7),
  );
  const texts = splitText(words.join(' ')).map(({ turn }) => ` ${turn.text} `);
  expect(texts.every(fitsUtterance)).toBe(true);
  for (let index = 1; index < words.length; index++)
    expect(texts.some((text) => text.includes(` ${words[index - 1]} ${words[index]} `))).toBe(true);
});
