import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';

import { getInputErrorMessage } from '../files.fixture.js';
import { readTextChunks } from '../files/text.js';
import { listCandidateHeaders, readDelimitedRows } from './delimited.js';
import { readJsonLines } from './json-lines.js';
import { streamJson } from './json-stream.js';
import { parseRows } from './parse-rows.js';

const propertyOptions = { seed: 1, numRuns: 300 };
const chunkSize = fc.integer({ min: 1, max: 40 });
const createTextArbitrary = (...units) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });

/** Creates an in-memory file that yields `text` in chunks of `size` bytes. */
function createFile(text, size) {
  const bytes = Buffer.from(text);
  return {
    label: 'file',
    async *readChunks() {
      for (let offset = 0; offset < bytes.length; offset += size)
        yield bytes.subarray(offset, offset + size);
    },
  };
}

const collectRecords = async (batches) => (await Array.fromAsync(batches)).flat();

it('decodes text identically for any chunk size', () =>
  fc.assert(
    fc.asyncProperty(
      createTextArbitrary('a', 'é', '語', '😀', '\r', '\n', '\ufeff'),
      chunkSize,
      async (text, size) => {
        const chunks = await Array.fromAsync(readTextChunks(createFile(text, size)));
        expect(chunks.join('')).toBe(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
      },
    ),
    propertyOptions,
  ));

it('parses the same cells as the lenient parser for any quoting', () =>
  fc.assert(
    fc.asyncProperty(createTextArbitrary('a', ' ', ',', '"', '""', '","', '\n'), async (text) => {
      const { rows, hasUnclosedQuote } = await parseRows(text, { delimiter: ',', ltrim: false });
      const parseLeniently = () => parse(text, { relax_quotes: true, relax_column_count: true });
      if (hasUnclosedQuote) expect(parseLeniently).toThrow(/Quote Not Closed/);
      else expect(rows).toEqual(parseLeniently());
    }),
    { ...propertyOptions, numRuns: 3000 },
  ));

it('round-trips any table with its line numbers, for any chunk size', () => {
  const cell = createTextArbitrary('x', 'é', ' ', ',', '"', '\n');
  const table = fc.array(fc.tuple(cell, cell), { maxLength: 6 });
  const quoteCell = (cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return fc.assert(
    fc.asyncProperty(table, chunkSize, fc.constantFrom('', '\n'), async (rows, size, end) => {
      const lines = ['title', 'n,a,b', ...rows.map((row, n) => [n, ...row.map(quoteCell)].join())];
      const text = lines.join('\n') + end;
      const [header] = listCandidateHeaders(text);
      expect(await collectRecords(readDelimitedRows(createFile(text, size), header))).toEqual(
        rows.map(([a, b], n) => ({
          location: `line ${
            lines
              .slice(0, n + 2)
              .join('\n')
              .split('\n').length + 1
          }`,
          value: { n: String(n), a, b },
          hasTextCells: true,
        })),
      );
    }),
    propertyOptions,
  );
});

const syntaxCharacterText = createTextArbitrary(
  'a',
  '"',
  '\\',
  ',',
  ':',
  '[',
  ']',
  '{',
  '}',
  '😀',
  '\n',
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(syntaxCharacterText, fc.integer(), fc.constant(null)),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.dictionary(syntaxCharacterText, tie('json'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const members = fc.array(fc.tuple(syntaxCharacterText, json), { maxLength: 4 });

it('round-trips any JSON records in each layout, for any chunk size', () =>
  fc.assert(
    fc.asyncProperty(members, chunkSize, fc.nat(2), async (entries, size, indent) => {
      const values = entries.map(([, value]) => value);
      const serializeValue = (value) => JSON.stringify(value, null, indent);
      const keyed = `{${entries.map((entry) => entry.map(serializeValue).join(' :')).join(',\r\n')}}`;
      const keyedRecords = await collectRecords(streamJson(createFile(keyed, size), 'keyed'));
      expect(keyedRecords.map(({ key, value }) => [key, value])).toEqual(entries);
      for (const records of [
        streamJson(createFile(serializeValue(values), size), 'array'),
        readJsonLines(createFile(values.map((value) => JSON.stringify(value)).join('\n'), size)),
      ]) {
        expect((await collectRecords(records)).map(({ value }) => value)).toEqual(values);
      }
    }),
    propertyOptions,
  ));

it('rejects a corrupted JSON array if and only if JSON.parse does', () =>
  fc.assert(
    fc.asyncProperty(
      members,
      fc.nat(),
      fc.constantFrom('', ...'",]}[{\\'),
      chunkSize,
      async (values, position, replacement, size) => {
        const validJson = JSON.stringify(values);
        const editIndex = 1 + (position % validJson.length);
        const text = validJson.slice(0, editIndex) + replacement + validJson.slice(editIndex + 1);
        const recordsPromise = collectRecords(streamJson(createFile(text, size), 'array'));
        const expected = await Promise.resolve(text.toWellFormed())
          .then(JSON.parse)
          .catch(() => undefined);
        if (expected) expect((await recordsPromise).map(({ value }) => value)).toEqual(expected);
        else expect(await getInputErrorMessage(recordsPromise)).toMatch(/^file, record \d+/);
      },
    ),
    propertyOptions,
  ));
