import { createInterface } from 'node:readline';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

import { ConversationStore, loadTracker } from '@slotflow/track';
import { expect, it, onTestFinished } from 'vitest';

import { createDemoRecords, createUserWithRun, toJsonLines, WEIGHTS } from '../user.fixture.js';
import { runPrompt } from './track-prompt.js';

const user = createUserWithRun();
const dialogs = createDemoRecords().filter(({ split }) => split === 'test');
const toInputLines = ({ id, turns }) => turns.map(({ speaker, text }) => ({ id, speaker, text }));

async function runTrack(input, flags = []) {
  const { child, ended } = user.startCommand('track --model out', { extraArgs: flags });
  child.stdin.end(input);
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

it('answers interleaved conversations in order, with the states of batch prediction', async () => {
  const lines = dialogs
    .flatMap((dialog) => toInputLines(dialog).map((line, index) => ({ line, index })))
    .sort((a, b) => a.index - b.index)
    .map(({ line }) => line);
  const answers = await runTrack(toJsonLines(lines));
  expect(answers.map(({ id }) => id)).toEqual(
    lines.filter(({ speaker }) => speaker === 'user').map(({ id }) => id),
  );
  for (const [id, rounds] of Object.entries(user.readJson('out/predictions.json')))
    expect(answers.filter((entry) => entry.id === id).map(({ state }) => ({ state }))).toEqual(
      rounds,
    );
});

it('responds to each line before the next arrives, and restores a saved conversation in another process', async () => {
  const [first, ...rest] = toInputLines(dialogs[0]);
  const { child, ended } = user.startCommand('track --model out');
  const replies = createInterface(child.stdout.pipe(new PassThrough()))[Symbol.asyncIterator]();
  child.stdin.write(toJsonLines([{ ...first, save: true }]));
  const { saved } = JSON.parse((await replies.next()).value);
  child.stdin.end(toJsonLines(rest));
  const uninterrupted = (await ended).stdout
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
  const restored = await runTrack(toJsonLines([{ id: first.id, restore: saved }, ...rest]));
  const selectStates = (answers) => answers.map(({ state, changed }) => [state, changed]);
  expect(selectStates(restored)).toEqual(selectStates(uninterrupted));
});

it('returns an error for each malformed line, and leaves the conversation unchanged', async () => {
  const hello = { id: 7, speaker: 'Customer', text: toInputLines(dialogs[0])[0].text };
  const answers = await runTrack(
    Buffer.concat([
      Buffer.from(`\ufeff${JSON.stringify(hello)}\r\n\r\n{"id":7,\n`),
      Buffer.from('{"id":7,"speaker":"user","text":"caf\xe9"}\n', 'latin1'),
      Buffer.from(
        toJsonLines([
          { id: 7, speaker: 'narrator', text: '' },
          { id: 7, text: 'x' },
          [],
          { id: 7, restore: {} },
        ]),
      ),
      Buffer.from(`${'x'.repeat(17 * 2 ** 20)}\n{"id":9007199254740993,"end":true}\n`),
      Buffer.from(`${toJsonLines([{ id: 7, save: true, end: true }])}${JSON.stringify(hello)}`),
    ]),
  );
  const causes = [
    /not JSON/,
    /not UTF-8/,
    /speaker/,
    /both/,
    /object/,
    /is open/,
    /limit/,
    /2\^53|safe|big/,
  ];
  expect(answers.slice(1, -2)).toMatchObject(
    causes.map((cause, i) => ({ line: i + 3, error: expect.stringMatching(cause) })),
  );
  expect(answers.at(-2).saved.turns).toEqual([{ speaker: 'user', text: hello.text }]);
  expect(answers.at(-1)).toEqual(answers[0]);
});

it('rejects unknown keys, and echoes request_id in answers, acknowledgements and errors', async () => {
  const utterance = { id: 'a', speaker: 'user', text: 'Hello' };
  const replies = await runTrack(
    toJsonLines([
      { ...utterance, request_id: 'first' },
      { ...utterance, ned: true, request_id: 0 },
      { ...utterance, speaker: 'system', request_id: '' },
      { ...utterance, id: null, request_id: 4 },
      { ...utterance, request_id: 2 ** 53 },
      { id: 'a', save: true, request_id: 6 },
    ]),
  );
  expect(replies[0]).toMatchObject({ id: 'a', request_id: 'first', state: {} });
  expect(replies.slice(1, -1)).toEqual([
    { id: 'a', request_id: 0, line: 2, error: expect.stringContaining('"ned"') },
    { id: 'a', request_id: '' },
    { request_id: 4, line: 4, error: expect.stringMatching(/^id: /) },
    { id: 'a', line: 5, error: expect.stringMatching(/^request_id: /) },
  ]);
  expect(replies.at(-1).saved.turns.map(({ speaker }) => speaker)).toEqual(['user', 'system']);
});

it('reports an expired id until it is ended or restored', async () => {
  const createLine = (id, extra) => ({ id, speaker: 'user', text: 'Hello', ...extra });
  const saved = { formatVersion: 1, turns: [{ speaker: 'user', text: 'Earlier' }] };
  const replies = await runTrack(
    toJsonLines([
      createLine('a'),
      createLine('ended', { end: true }),
      createLine('b'),
      { id: 'unknown', end: true },
      createLine('a'),
      createLine('c'),
      createLine('b', { request_id: 1 }),
      { id: 'b', save: true },
      createLine('b', { restore: saved, save: true }),
      createLine('a'),
      { id: 'a', end: true },
      createLine('a', { save: true }),
    ]),
    ['--max-conversations=2', '--idle-timeout-seconds=3600'],
  );
  const error = expect.stringContaining('--max-conversations');
  expect(replies.filter((reply) => reply.error)).toEqual([
    { id: 'b', request_id: 1, line: 7, error, expired: true },
    { id: 'b', line: 8, error, expired: true },
    { id: 'a', line: 10, error, expired: true },
  ]);
  expect(replies.flatMap((reply) => reply.saved?.turns.length ?? [])).toEqual([2, 1]);
});

it('stores a bounded number of expired ids', async () => {
  const tracker = await loadTracker(user.getPath('out/model'), { maxConversations: 1 });
  onTestFinished(tracker.close);
  const store = new ConversationStore(tracker, 2);
  for (const id of ['a', 'b', 'c', 'd']) store.getOrOpen(id);
  for (const id of ['b', 'c']) expect(() => store.getOrOpen(id)).toThrow(/expired/);
  expect(store.getOrOpen('a').expired).toBe(false);
});

it('prints the state after each line at the interactive prompt', async () => {
  const answers = [
    {
      state: { tea: { kind: 'mint\u001b[2J' } },
      changed: { tea: { kind: 'mint', milk: null } },
      evidence: { tea: { kind: { confidence: 0.987 } } },
    },
    undefined,
  ];
  const added = [];
  const tracker = { open: () => ({ add: async (...turn) => answers[added.push(turn) - 1] }) };
  const outputStream = new PassThrough();
  await runPrompt(tracker, Readable.from(['Note: mint tea\nAgent: Milk?\n']), outputStream);
  expect(added).toEqual([
    ['user', 'Note: mint tea'],
    ['system', 'Milk?'],
  ]);
  expect(await text(outputStream.end())).toMatch(
    /\+ +tea\.kind +mint\\u001b\[2J +98%\n- +tea\.milk\n/,
  );
});

it('lists the least confident dialogs, with the same confidence as live tracking', async () => {
  const { stdout } = await user.expectSuccess(
    'predict --model out --data data.jsonl --split test --least-confident 2 --out sure.json',
  );
  const byConfidence = Object.entries(user.readJson('sure.json'))
    .map(([id, rounds]) => ({
      id,
      confidence: Math.min(...rounds.map((entry) => entry.confidence)),
    }))
    .sort((a, b) => a.confidence - b.confidence);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .slice(-2)
      .map((line) => line.split(' ')[0]),
  ).toEqual([byConfidence[0].id, byConfidence[1].id]);
  const tracker = await loadTracker(user.getPath('out/model'));
  onTestFinished(tracker.close);
  const { confidence } = await tracker.open().add('user', dialogs[0].turns[0].text);
  expect(confidence).toBeCloseTo(user.readJson('sure.json')[dialogs[0].id][0].confidence, 4);
  expect(user.readJson('out/metrics.json').dev.calibration.byCoverage.at(-1)).toMatchObject({
    coverage: 1,
    jga: user.readJson('out/metrics.json').dev.jga,
  });
});

it('names a corrupt or missing model file in the error', async () => {
  expect(await user.expectInputError('track --model nowhere')).toMatch(
    /config\.json: no such file/,
  );
  user.writeFile(`out/${WEIGHTS}`, 'truncated');
  expect(await user.expectInputError('track --model out')).toMatch(
    /model\.safetensors: it is damaged/,
  );
});
