import { expect, it } from 'vitest';

import {
  collectNotes,
  createDialog,
  createSystemTurn,
  createTempFile,
  createUserTurn,
  getInputErrorMessage,
  getStates,
  readFile,
  toJsonl,
} from '../files.fixture.js';

const [a, b] = [createDialog('a'), createDialog('b')];
const toIndentedJson = (value) => JSON.stringify(value, null, 2);

it.each([
  ['an array', JSON.stringify([a, b])],
  ['an indented array', toIndentedJson([a, b])],
  ['indented objects one after another', `${toIndentedJson(a)}\n${toIndentedJson(b)}`],
  [
    'lines with a BOM, CRLF and blank lines',
    `\ufeff${toJsonl(a)}\n${toJsonl(b)}`.replaceAll('\n', '\r\n'),
  ],
  ['lines with no last line end', toJsonl(a, b).trim()],
  [
    'keys and speakers in other letter case',
    toJsonl(a, b).replace(/"(id|turns|speaker|text|state|user)"/g, (key) => key.toUpperCase()),
  ],
  [
    'customer and agent',
    toJsonl(a, b).replaceAll('"user"', '"Customer"').replaceAll('"system"', '"agent"'),
  ],
])('parses %s to the same dialogs as clean JSON Lines', async (_, text) => {
  expect(await readFile('logs.json', text)).toEqual(await readFile('logs.jsonl', toJsonl(a, b)));
});

it('distinguishes an empty state from an unlabelled round, and preserves every round', async () => {
  const turns = [
    createUserTurn('', {}),
    createUserTurn('a', { hotel: {} }),
    createUserTurn('b'),
    createUserTurn('c', null),
    createUserTurn('d', { hotel: { x: '', y: null, z: 'None' } }),
  ];
  const [actual] = await readFile('logs.jsonl', toJsonl({ id: 7, turns }));
  expect(actual.id).toBe('7');
  expect(getStates(actual)).toEqual([{}, {}, undefined, undefined, { hotel: { z: 'None' } }]);
});

it('preserves alternatives, and does not split a value on `|`', async () => {
  const state = { hotel: { area: ['north', 'up top'], name: 'Salt|Pepper' } };
  const [actual] = await readFile(
    'logs.jsonl',
    toJsonl({ id: 'a', turns: [createUserTurn('x', state)] }),
  );
  expect(getStates(actual)).toEqual([state]);
});

it('treats __proto__ and constructor as ordinary slots, buffered or streamed', async () => {
  const record =
    '{\n"id":"a","turns":[{"speaker":"user","text":"x","state":{"__proto__":{"__proto__":"p","constructor":"c"}}}]}';
  for (const text of [`[${record}]`, record]) {
    const [actual] = await readFile('logs.json', text);
    expect(actual.turns[0].state).toEqual([
      { domain: '__proto__', slot: '__proto__', values: ['p'] },
      { domain: '__proto__', slot: 'constructor', values: ['c'] },
    ]);
  }
});

it('maps custom keys, speakers and spellings of dontcare, and reports ignored keys', async () => {
  const lines = [
    { who: 'Gast', said: 'Egal', mood: 1, state: { hotel: { area: 'Mir EGAL' } } },
    { who: 'log', said: '' },
  ];
  const path = createTempFile('logs.jsonl', toJsonl({ ticket: 'a', lines }));
  const settings = {
    columns: { ticket: 'dialog_id', lines: 'turns', who: 'speaker', said: 'text' },
    speakers: { gast: 'user', log: 'ignore' },
    dontcare: ['mir egal'],
  };
  const [actual] = await readFile('logs.jsonl', toJsonl({ ticket: 'a', lines }), settings);
  expect(getStates(actual)).toEqual([{ hotel: { area: 'dontcare' } }]);
  expect(await collectNotes(path, settings)).toMatch(
    /Keys left out: mood.*\n.*speaker is "log": 1/,
  );
});

const turnWithSpan = {
  ...createUserTurn('abc'),
  spans: [{ domain: 'd', slot: 's', start: 1, end: 9 }],
};
const deeplyNested = JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`);

it.each([
  [
    'a state on a system turn',
    { id: 'b', turns: [{ ...createSystemTurn('x'), state: { h: { p: 'q' } } }] },
    /\(id "b"\): utterance 1 is a system turn/,
  ],
  ['a repeated id', a, /id "a" is repeated/],
  ['no id', { turns: [] }, /id: missing/],
  ['an id that has lost digits', createDialog(2 ** 60), /in quotes/],
  [
    'an unknown speaker',
    { id: 'b', turns: [{ speaker: 'cat', text: '' }] },
    /"cat" is unknown.*ingest.speakers/,
  ],
  ['an unknown split', createDialog('b', { split: 'later' }), /split "later" is unknown/],
  [
    'a state that is partly flat',
    { id: 'b', turns: [createUserTurn('x', { price: 'low', hotel: {} })] },
    /turns.0.state.price: expected a domain/,
  ],
  ['a span outside its text', { id: 'b', turns: [turnWithSpan] }, /span from 1 to 9/],
  [
    'a very long utterance',
    { id: 'b', turns: [createUserTurn('x'.repeat(100_001))] },
    /limit of 100,000/,
  ],
  [
    'too many rounds',
    { id: 'b', turns: Array(5001).fill(createUserTurn('x')) },
    /limit of 5,000 rounds/,
  ],
  ['deep nesting', createDialog('b', { deep: deeplyNested }), /limit of 64 levels/],
])('rejects %s with the line number', async (_, invalidRecord, cause) => {
  const message = await getInputErrorMessage(readFile('logs.jsonl', toJsonl(a, invalidRecord)));
  expect(message).toContain('logs.jsonl, line 2');
  expect(message).toMatch(cause);
});
