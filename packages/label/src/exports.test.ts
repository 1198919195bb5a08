import { expect, it } from 'vitest';

import { toConll, toSpanLines } from './exports.js';

const text = '🎬 Red\nFox Oslo Kiel!';
const createMention = (mentionText, type) => {
  const start = text.indexOf(mentionText);
  return { start, end: start + mentionText.length, type, value: mentionText.toLowerCase() };
};
const mentions = [
  createMention('Red\nFox', 'inn name'),
  createMention('Oslo', 'port'),
  createMention('Kiel', 'port'),
];
const dialog = {
  id: 'a',
  split: 'dev',
  turns: [
    { speaker: 'system', text: ' ', mentions: [], marks: [] },
    { speaker: 'user', text, mentions, marks: ['port'] },
  ],
};

it('writes two-column BIO, with a B tag for each of two adjacent mentions', () => {
  expect(toConll(dialog).replaceAll('\t', ' ').split('\n')).toEqual([
    ...['-DOCSTART- O', '', '🎬 O', 'Red B-inn_name', 'Fox I-inn_name'],
    ...['Oslo B-port', 'Kiel B-port', '! O', '', ''],
  ]);
});

it('writes a line for each utterance, with offsets in code points', () => {
  const [empty, line] = toSpanLines(dialog)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(empty).toMatchObject({ dialog: 'a', turn: 0, spans: [] });
  expect(line).toMatchObject({ turn: 1, speaker: 'user', text, marks: ['port'] });
  expect(line.spans[0]).toEqual({
    start: 2,
    end: 9,
    label: 'inn name',
    text: 'Red\nFox',
    value: 'red\nfox',
  });
  for (const span of line.spans)
    expect([...text].slice(span.start, span.end).join('')).toBe(span.text);
});
