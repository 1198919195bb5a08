import { describe, expect, it } from 'vitest';

import {
  collectNotes,
  createTempFile,
  getInputErrorMessage,
  getStates,
  readFile,
  toJsonl,
} from '../files.fixture.js';

const HEADER = 'dialog_id,turn,speaker,text,hotel.room,hotel.area';
const ROWS = [
  'd1,0,user,Room 0042,0042,',
  'd1,1,system,Where?,,',
  'd1,2,user,North,0042,north',
  'd2,0,user,Hello,,',
  'd2,1,user,South,,south',
];
const joinLines = (...lines) => `${lines.join('\n')}\n`;
const CLEAN = joinLines(HEADER, ...ROWS);

it('reads cells as text, and a blank row of a labelled dialog as an empty state', async () => {
  expect((await readFile('logs.csv', CLEAN)).map(getStates)).toEqual([
    [{ hotel: { room: '0042' } }, { hotel: { room: '0042', area: 'north' } }],
    [{}, { hotel: { area: 'south' } }],
  ]);
});

it.each([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['semicolons under a sep line', `sep=;\n${CLEAN.replaceAll(',', ';')}`],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ['a space after each comma', CLEAN.replaceAll(',', ', ')],
  [
    'a title and blank rows',
    joinLines('"March, week 2', '', HEADER, ROWS[0], ',,,,,', '', ...ROWS.slice(1)),
  ],
  ['a capitalised header', joinLines('Dialog ID,Turn,Speaker,Text,Hotel.Room,Hotel.Area', ...ROWS)],
  ['a repeated header', joinLines(HEADER, ...ROWS.slice(0, 3), HEADER, ...ROWS.slice(3))],
  ['interleaved rows out of order', joinLines(HEADER, ...[2, 4, 0, 3, 1].map((i) => ROWS[i]))],
  ['no trailing empty cells', CLEAN.replace(/,+$/gm, '')],
  ['a comma after every row', joinLines(HEADER, ...ROWS.map((row) => `${row},`))],
  [
    'one JSON object a row',
    toJsonl(
      ...ROWS.map((row) =>
        Object.fromEntries(row.split(',').map((cell, i) => [HEADER.split(',')[i], cell])),
      ),
    ),
  ],
])('parses a file with %s to the same dialogs as the clean file', async (_, text) => {
  expect(await readFile('logs.csv', text)).toEqual(await readFile('logs.csv', CLEAN));
});

it('preserves quoted line breaks and formulas as text, and reports correct line numbers', async () => {
  const text = joinLines(HEADER, 'd1,0,user,"One, ""two""\r\nthree",,', 'd1,1,user,=1+1 5" wide,,');
  const [dialog] = await readFile('logs.csv', text);
  expect(dialog.turns.map((turn) => turn.text)).toEqual(['One, "two"\nthree', '=1+1 5" wide']);
  expect(await getInputErrorMessage(readFile('logs.csv', `${text}d1,2,cat,x,,\n`))).toContain(
    'line 5',
  );
});

it('leaves a dialog with only blank slot cells unlabelled, unless `labelled` is true', async () => {
  const text = joinLines(
    'dialog_id,speaker,text,labelled,h.p',
    'a,user,x,,',
    'b,user,x,TRUE,',
    'c,user,x,,low',
    'c,user,y,no,',
  );
  expect((await readFile('logs.csv', text)).map(getStates)).toEqual([
    [undefined],
    [{}],
    [{ h: { p: 'low' } }, undefined],
  ]);
});

it('maps columns, and reports which are slots and which are ignored', async () => {
  const path = createTempFile(
    'logs.csv',
    joinLines('call,speaker,text,price,h.__proto__,sent.at,mood', 'a,user,x,low,p,9,ok'),
  );
  const columns = { call: 'dialog_id', price: 'h.price', 'sent.at': 'ignore' };
  expect(await collectNotes(path, { columns })).toMatch(
    /slots: price as h.price, h.__proto__\.\n.*left out.*: mood\./,
  );
});

it('joins interleaved dialogs in a file that exceeds the row buffer', async () => {
  const rows = Array.from(
    { length: 62_000 },
    (_, i) => `d${(i % 2) + 2 * Math.floor(i / 100)},user,${i}`,
  );
  const dialogs = await readFile('logs.csv', joinLines('dialog_id,speaker,text', rows.join('\n')));
  expect(dialogs).toHaveLength(1240);
  expect(dialogs[1].turns.slice(0, 3).map((turn) => turn.text)).toEqual(['1', '3', '5']);
});

describe('invalid input', () => {
  it.each([
    ['a state on a system row', 'd3,0,system,Hi,7,\n', /system turn has a state \(hotel.room/],
    ['an unquoted comma', 'd3,0,user,Hi, there,,\n', /7 cells and the header 6/],
    ['a truncated last row', 'd3,0,user,H', /cut off/],
    ['a quote never closed', 'd3,0,user,"Hi,,\n', /never closed/],
    ['a quote closed rows later', 'd3,0,user,"Hi,,\nd3,1,user,5",,\n', /merges the following rows/],
    ['a repeated row', `${ROWS[0]}\n`, /turn 0 of this dialog is also on line 2/],
    ['an oversized row', `d3,0,user,${'x'.repeat(2 ** 24 + 2 ** 18)}`, /limit of 16 MB/],
    ['a blank id', ',2,user,Hi,,\n', /id is blank/],
  ])('reports the line number of %s', async (_, row, cause) => {
    const message = await getInputErrorMessage(readFile('logs.csv', CLEAN + row));
    expect(message).toContain('logs.csv, line 7');
    expect(message).toMatch(cause);
  });

  it.each([
    ['a missing column', joinLines('dialog_id,speaker,said', 'a,user,x'), /lack text/],
    [
      'a column named twice',
      joinLines(`${HEADER},hotel.area`, ROWS[0]),
      /two columns are named "hotel.area"/,
    ],
    [
      'an id that may number messages',
      joinLines('id,thread,speaker,text', '1,a,user,x'),
      /lack dialog_id/,
    ],
    ['no rows', joinLines(HEADER), /no rows/],
  ])('rejects a header with %s', async (_, text, cause) => {
    expect(await getInputErrorMessage(readFile('logs.csv', text))).toMatch(cause);
  });
});
