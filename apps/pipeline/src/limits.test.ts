import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

import { zipSync } from 'fflate';
import { expect, it } from 'vitest';

import { createRecord, createTestUser, toJsonLines } from './user.fixture.js';

const BIN = fileURLToPath(new URL('../bin/slotflow.js', import.meta.url));

/** Runs the command `line` with ulimits of 20 s of CPU time and 1 GB of data. */
function runWithLimits(user, line) {
  const ulimits = 'ulimit -t 20 && ulimit -d 1048576 && exec "$@"';
  return spawnSync('sh', ['-c', ulimits, 'sh', process.execPath, BIN, ...line.split(' ')], {
    cwd: user.getPath('.'),
    env: { ...process.env, SLOTFLOW_CACHE: user.cache },
    encoding: 'utf8',
  });
}

const createArray = (length, createItem) => Array.from({ length }, (_, i) => createItem(i));
const createSlots = (count, startIndex = 0) => ({
  a: Object.fromEntries(createArray(count, (i) => [startIndex + i, 'x'])),
});
const createDialogLine = (rounds) =>
  toJsonLines([
    { id: 'd', turns: rounds.map(([text, state]) => ({ speaker: 'user', text, state })) },
  ]);
const VALID_LINE = toJsonLines([createRecord('d', 'test', ['Hello', { a: { b: 'c' } }])]);

/** Concatenates gzip members, so that the 2 GB of decompressed data is never in memory. */
const createGzipBomb = (head, memberCount = 200) =>
  Buffer.concat([gzipSync(head), ...Array(memberCount).fill(gzipSync(Buffer.alloc(1e7, ' ')))]);

function createManyServicesDialog() {
  const createFrame = (i) => ({ service: `s${i}`, state: { slot_values: { a: ['x'] } } });
  const createTurn = (i) => ({
    speaker: 'USER',
    utterance: '',
    frames: createArray(20, (j) => createFrame(20 * i + j)),
  });
  return toJsonLines([{ dialogue_id: 'd', turns: createArray(5000, createTurn) }]);
}

function createUnderstatedZip() {
  const zip = Buffer.from(zipSync({ 'a.jsonl': Buffer.from(VALID_LINE + ' '.repeat(1e6)) }));
  zip.writeUInt32LE(VALID_LINE.length, zip.lastIndexOf('PK\x01\x02') + 24);
  return zip;
}

const INGEST = 'ingest bad --out out';
const SCORE = 'score --gold valid --pred bad';
const LONG_VALUE_STATE = { a: { b: 'ab'.repeat(50_000) } };

it.each([
  ['a long utterance', INGEST, () => createDialogLine([['x'.repeat(1e7)]]), /100,000 characters/],
  ['many rounds', INGEST, () => createDialogLine(createArray(50_000, () => ['x'])), /5,000 rounds/],
  ['many slots', INGEST, () => createDialogLine([['x', createSlots(100_000)]]), /1,000 slots/],
  [
    'changes that add up to many slots',
    `${INGEST} --states changes`,
    () => createDialogLine(createArray(5000, (i) => ['x', createSlots(20, 20 * i)])),
    /1,000 slots/,
  ],
  ['services that add up to many slots', INGEST, createManyServicesDialog, /1,000 slots/],
  ['an unterminated line', INGEST, () => `${VALID_LINE}{"id":"${'x'.repeat(4e7)}`, /16 MB/],
  ['a large record in an array', INGEST, () => `[${VALID_LINE},"${'x'.repeat(4e7)}"]`, /16 MB/],
  [
    'an unclosed quote',
    INGEST,
    () => `dialog_id,speaker,text\nd,user,"${'x\n'.repeat(2e7)}`,
    /16 MB/,
  ],
  ['deep nesting', INGEST, () => `${VALID_LINE}${'['.repeat(1e6)}${']'.repeat(1e6)}`, /64 levels/],
  ['a gzip bomb', INGEST, () => createGzipBomb(VALID_LINE), /limit of (16 MB|500 times)/],
  ['a zip that understates its size', INGEST, createUnderstatedZip, /larger than declared/],
  ['predictions in a gzip bomb', SCORE, () => createGzipBomb('{', 20), /500 times/],
  ['predictions that decompress to 2 GB', SCORE, () => createGzipBomb('{'), /512 MB/],
  ['deeply nested predictions', SCORE, () => '['.repeat(1e6), /64 levels/],
  [
    'predictions of many rounds',
    SCORE,
    () => JSON.stringify({ d: createArray(50_000, () => ({})) }),
    /5,000 rounds/,
  ],
  [
    'predictions of many slots',
    SCORE,
    () => JSON.stringify({ d: [createSlots(100_000)] }),
    /1,000 slots/,
  ],
  ...['edc', 'sgd'].map((protocol) => [
    `long values under the ${protocol} protocol`,
    `${SCORE} --protocol ${protocol}`,
    () => JSON.stringify({ d: [LONG_VALUE_STATE] }),
    /fuzzy match/,
  ]),
])('rejects %s within the memory and CPU time limits', (_, line, createContent, message) => {
  const user = createTestUser();
  user.writeFile('valid', VALID_LINE.replace('"c"', '"a value of some length"'));
  writeFileSync(user.getPath('bad'), createContent());
  const { status, stderr } = runWithLimits(user, line);
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});

it('scores states with the maximum slot count within the same limits', () => {
  const user = createTestUser();
  user.writeFile('gold', createDialogLine(createArray(200, () => ['x', createSlots(1000)])));
  user.writeFile('predictions', { d: createArray(200, () => createSlots(1000, 500)) });
  const { stdout } = runWithLimits(user, 'score --gold gold --pred predictions --json');
  expect(JSON.parse(stdout).errors.missed).toEqual({ new: 500, inherited: 199 * 500 });
});

it('prevents path traversal through archive member names', async () => {
  const user = createTestUser();
  user.writeFile('kept.jsonl', 'mine');
  const writeZip = (name) =>
    writeFileSync(user.getPath('in.zip'), zipSync({ [name]: Buffer.from(VALID_LINE) }));
  for (const name of ['../kept.jsonl', '..\\kept.jsonl', user.getPath('kept.jsonl')]) {
    writeZip(name);
    expect(await user.expectInputError('ingest in.zip --out out')).toMatch(/in\.zip.* path/);
  }
  writeZip('sub/kept.jsonl');
  await user.expectSuccess('ingest in.zip --out out');
  expect(Object.keys(user.snapshotFiles('out')).join()).not.toMatch(/sub|kept/);
  expect(existsSync(user.getPath('sub'))).toBe(false);
  expect(readFileSync(user.getPath('kept.jsonl'), 'utf8')).toBe('mine');
});
