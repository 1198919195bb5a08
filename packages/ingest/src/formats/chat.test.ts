import { expect, it } from 'vitest';

import {
  collectNotes,
  createTempFile,
  getInputErrorMessage,
  getStates,
  readAllDialogs,
  readFile,
  toJsonl,
} from '../files.fixture.js';

const formatTurns = (dialog) => dialog.turns.map(({ speaker, text }) => `${speaker}: ${text}`);

it('extracts the utterances, and counts the omitted prompts, tool messages and images', async () => {
  const messages = [
    { role: 'system', content: 'Be brief.' },
    {
      role: 'user',
      content: [
        { type: 'text', text: 'A room' },
        { type: 'image_url' },
        { type: 'text', text: 'like this' },
      ],
    },
    { role: 'assistant', content: null, tool_calls: [] },
    { role: 'tool', content: '{"free": 2}' },
    { role: 'user', content: [{ type: 'tool_result' }] },
    { role: 'Assistant', content: 'Two are free.' },
    { role: 'user', content: [{ type: 'image_url' }], state: { hotel: { view: 'sea' } } },
  ];
  const path = createTempFile('support.jsonl', toJsonl({ messages }));
  const [dialog] = await readAllDialogs(path);
  expect(dialog.id).toBe('support-1');
  expect(formatTurns(dialog)).toEqual([
    'user: A room\nlike this',
    'system: Two are free.',
    'user: ',
  ]);
  expect(getStates(dialog)).toEqual([undefined, { hotel: { view: 'sea' } }]);
  const notes = await collectNotes(path);
  for (const count of [/prompts.*: 1/, /Tool calls.*: 2/, /without text.*: 1/, /parts.*: 3/])
    expect(notes).toMatch(count);
});

it('reads the `system` role as the agent if `speakers` maps it', async () => {
  const text = toJsonl({ id: 'a', messages: [{ role: 'system', content: 'Hello' }] });
  const [dialog] = await readFile('logs.jsonl', text, { speakers: { system: 'system' } });
  expect(formatTurns(dialog)).toEqual(['system: Hello']);
});

it.each([
  [{ role: 'assistant', content: 'x', state: { h: { p: 'q' } } }, /system turn and has a state/],
  [{ role: 'user', body: 'x' }, /messages.0.content: missing/],
])('rejects the message %j', async (message, cause) => {
  expect(
    await getInputErrorMessage(readFile('logs.jsonl', toJsonl({ messages: [message] }))),
  ).toMatch(cause);
});
