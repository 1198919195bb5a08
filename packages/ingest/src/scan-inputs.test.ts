import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { expect, it } from 'vitest';

import {
  collectNotes,
  createDialog,
  createTempDirectory,
  createTempFile,
  createZip,
  getInputErrorMessage,
  readAllDialogs,
  readFile,
  toJsonl,
} from './files.fixture.js';
import { listInputs } from './files/disk-files.js';

const LINES = toJsonl(createDialog('a'), createDialog('b'));
const CORPUS = {
  'test.jsonl.gz': gzipSync(LINES),
  'train/part': LINES,
  'README.md': 'dialog_id,speaker,text\nx,user,An example\n',
  'schema.json': [{ service_name: 'inn' }],
  'notes.txt': 'Call Ada.',
  '.cache/x.json': '',
  '__MACOSX/._test.jsonl': '\0',
};

it.each([
  ['a directory', () => createTempDirectory(CORPUS)],
  ['a zip', () => createTempFile('all.zip', createZip(CORPUS))],
  ['a zip in a directory', () => createTempDirectory({ 'all.zip': createZip(CORPUS) })],
])(
  'detects the dialogs in %s by content, and reports the skipped files',
  async (_, createInput) => {
    const path = createInput();
    expect((await readAllDialogs(path)).map(({ split, id }) => `${split} ${id}`)).toEqual([
      'train a',
      'train b',
      'test a',
      'test b',
    ]);
    const notes = await collectNotes(path);
    for (const name of ['README.md', 'schema.json', 'notes.txt', '.cache', '__MACOSX'])
      expect(notes).toContain(name);
  },
);

it('rejects a directory that contains an unrecognised data file', async () => {
  const directory = createTempDirectory({ 'a.jsonl': LINES, 'b.json': [{ question: 'Where?' }] });
  expect(await getInputErrorMessage(readAllDialogs(directory))).toMatch(
    /b.json, record 1: its format is not recognised \(keys: "question"\)/,
  );
});

it('does not follow a cyclic symbolic link', async () => {
  const directory = createTempDirectory({ 'a.jsonl': LINES });
  symlinkSync(directory, join(directory, 'again'));
  expect(await readAllDialogs(directory)).toHaveLength(2);
});

const stored = Buffer.from(createZip({ 'a.jsonl': LINES }, { level: 0 }));
const largeJson = JSON.stringify(Array.from({ length: 900 }, (_, i) => createDialog(`d${i}`)));

it.each([
  ['empty.jsonl', ' \n', /is empty/],
  ['none.json', '[]', /no records/],
  ['cut.jsonl', LINES.slice(0, -9), /line 2: the line is cut off/],
  ['cut-first.jsonl', LINES.slice(0, 30), /record 1.*cut off/],
  ['cut.json', largeJson.slice(0, -9), /record 900.*cut off/],
  ['broken.json', largeJson.replace('"d700"', 'd700'), /record 701.*malformed/],
  ['deep.json', '['.repeat(1e6), /limit of 64 levels/],
  ['huge.jsonl', `${LINES}{"id":"${'x'.repeat(2 ** 24)}"}`, /line 3.*limit of 16 MB/],
  ['cut.jsonl.gz', gzipSync(LINES).subarray(0, -12), /gzip data is cut off/],
  ['cut.zip', stored.subarray(0, -30), /zip archive is cut off/],
  [
    'altered.zip',
    Buffer.from(stored.toString('latin1').replace('cheap', 'cheep'), 'latin1'),
    /wrong checksum/,
  ],
  ['nested.zip', createZip({ 'inner.zip': stored }), /inside another archive/],
  ['sheet.xlsx', createZip({ 'xl/workbook.xml': '' }), /workbook cannot be read/],
  [
    'latin.jsonl',
    Buffer.from(LINES + toJsonl(createDialog('é')), 'latin1'),
    /line 3: the text is not valid UTF-8/,
  ],
  ['wide.csv', Buffer.from('dialog_id,speaker,text\n', 'utf16le'), /--encoding utf-16le/],
  ['commented.json', `// March\n${largeJson}`, /line 2: text such as a comment/],
  ['wrapped.json', { dialogs: [createDialog('a')] }, /wrapped in an object, under "dialogs"/],
  [
    'predicted.json',
    { a: [{ state: { inn: { area: 'east' } } }] },
    /as predictions do.*slotflow score/,
  ],
  ['prose.txt', 'Dear Ada\n', /neither JSON nor a table/],
])('reports the cause of the error for %s', async (name, content, cause) => {
  const message = await getInputErrorMessage(readFile(name, content));
  expect(message).toContain(name);
  expect(message).toMatch(cause);
});

it('rejects an archive that exceeds the compression ratio limit', async () => {
  const blank = gzipSync(`${' '.repeat(2 ** 23)}\n`);
  const compressed = Buffer.concat([gzipSync(LINES), ...Array(9).fill(blank)]);
  expect(await getInputErrorMessage(readFile('logs.jsonl.gz', compressed))).toContain(
    '500 times its size',
  );
});

it('rejects a missing path, an empty directory and a duplicate path', async () => {
  const directory = createTempDirectory();
  expect(await getInputErrorMessage(readAllDialogs(join(directory, 'gone')))).toContain(
    'gone: no such file or directory',
  );
  expect(await getInputErrorMessage(readAllDialogs(directory))).toContain('it is empty');
  const file = createTempFile('a.jsonl', LINES);
  expect(await getInputErrorMessage(readAllDialogs([file, file]))).toContain('named twice');
});

it('lists inputs with only the path segments that affect the result', async () => {
  const directory = createTempDirectory({
    'dev/b.jsonl': LINES,
    'dev/a.jsonl': LINES,
    'logs/c.jsonl': LINES,
    'logs/.swap': '',
  });
  const listNames = async (...paths) =>
    (await listInputs(paths.map((path) => join(directory, path)))).map(({ name }) => name);
  expect(await listNames('logs')).toEqual(['c.jsonl']);
  expect(await listNames('dev')).toEqual(['dev/a.jsonl', 'dev/b.jsonl']);
  expect(await listNames('dev/a.jsonl', 'logs')).toEqual(['a:dev/a.jsonl', 'logs:c.jsonl']);
});
