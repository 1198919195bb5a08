/** Tests on files in the export formats of other programs. */
import { writeXlsx } from 'hucre/xlsx';
import { describe, expect, it } from 'vitest';

import {
  collectNotes,
  createDialog,
  createTempDirectory,
  createTempFile,
  createUserTurn,
  createZip,
  getInputErrorMessage,
  getSpanTexts,
  getStates,
  readAllDialogs,
  readFile,
  toJsonl,
} from './files.fixture.js';

const HEADER = 'dialog_id,speaker,text,h.p';
const joinLines = (...lines) => `${lines.join('\n')}\n`;
const getTexts = ({ turns }) => turns.map(({ text }) => text);
const readTexts = async (content, options = {}) =>
  (await readFile('x', content, options)).map(getTexts);
const readStates = async (content, options = {}) =>
  (await readFile('x', content, options)).flatMap(getStates);

describe('tables', () => {
  it.each([
    ['d1,Kunde,"A pizza,\nd1,Berater,Size?,\nd2,Kunde,12",12'],
    ['d1,Kunde,"A pizza,\nd2,Berater,12",12'],
    ['d1,customer,"A pizza\nd2,agent,Well, 12",12'],
  ])('rejects the unclosed quote in %j', async (rows) => {
    expect(await getInputErrorMessage(readTexts(joinLines(HEADER, rows)))).toMatch(
      /line 2.*unclosed quote merges/,
    );
  });

  it('reads a multi-line cell that mentions a speaker', async () => {
    const text = 'Broken.\nCable, user, and password';
    expect(await readTexts(joinLines(HEADER, `d1,user,"${text}",x`))).toEqual([[text]]);
  });

  it('rejects ids that restart after a header, and accepts a page break', async () => {
    const rows = [HEADER, '1,user,a,', '2,user,b,', HEADER];
    expect(await readTexts(joinLines(...rows, '2,user,c,'))).toEqual([['a'], ['b', 'c']]);
    for (const lines of [rows, [HEADER, '1,user,a,', HEADER]])
      expect(await getInputErrorMessage(readTexts(joinLines(...lines, '1,user,c,')))).toContain(
        'repeated header',
      );
  });

  it.each([
    ['2027-01-05T10:00:00Z', '2027-01-05 11:00:00+02:00'],
    ['1800000000.5', '1800000000.25'],
    ['1/13/2027 1:00 PM', '1/13/2027 11:00 AM'],
    ['00:01', '23:59'],
  ])('sorts %s after %s, and reverses ties with them', async (later, earlier) => {
    const rows = [`d,user,c,${later}`, `d,user,b,${earlier}`, `d,user,a,${earlier}`];
    expect(await readTexts(joinLines('dialog_id,speaker,text,timestamp', ...rows))).toEqual([
      ['a', 'b', 'c'],
    ]);
  });

  it('rejects an order that depends on the date format', async () => {
    const text = joinLines(
      'dialog_id,speaker,text,timestamp',
      'd,user,a,01/02/2027',
      'd,user,b,02/01/2027',
    );
    expect(await getInputErrorMessage(readTexts(text))).toContain('the day or the month');
  });

  it('reads null markers as unset, and requires a setting for ambiguous ones', async () => {
    const text = joinLines(
      HEADER,
      'a,user,x,\\N',
      'a,agent,x,NULL',
      'a,user,x,#N/A',
      'a,user,In NA,NA',
    );
    expect(await readStates(text)).toEqual([{}, {}, { h: { p: 'NA' } }]);
    const ambiguous = joinLines(HEADER, 'a,user,x,NULL');
    expect(await getInputErrorMessage(readStates(ambiguous))).toContain('ingest.nullValues');
    expect(await readStates(ambiguous, { nullValues: ['NULL'] })).toEqual([undefined]);
    expect(await readStates(ambiguous, { nullValues: [] })).toEqual([{ h: { p: 'NULL' } }]);
  });

  it('reads 2.0 as 2 unless the text has 2.0', async () => {
    expect(await readStates(joinLines(HEADER, 'a,user,for 2,2.0', 'b,user,v2.0,2.0'))).toEqual([
      { h: { p: '2' } },
      { h: { p: '2.0' } },
    ]);
  });

  it('notes the row that clears a state', async () => {
    const path = createTempFile(
      'x.csv',
      joinLines(HEADER, 'a,user,x,low', 'a,user,x,low', 'a,user,x,'),
    );
    expect(await collectNotes(path)).toMatch(
      /clear the entire state.*: 1 \(first: x.csv, line 4\)/,
    );
  });

  it('reads two text columns and undotted slots through settings', async () => {
    const options = {
      columns: { q: 'user_text', a: 'system_text' },
      slots: ['day'],
      defaultDomain: 'appt',
    };
    const [actual] = await readFile('x', 'session_id,q,a,day\nd,Friday,When?,Friday\n', options);
    expect(getTexts(actual)).toEqual(['Friday', 'When?']);
    expect(getStates(actual)).toEqual([{ appt: { day: 'Friday' } }]);
  });

  it('decodes by byte order mark or by the encoding setting', async () => {
    const text = joinLines(HEADER, 'd,user,Café,');
    const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
    expect(await readTexts(utf16)).toEqual([['Café']]);
    const latin1 = Buffer.from(text, 'latin1');
    expect(await readTexts(latin1, { encoding: 'windows-1252' })).toEqual([['Café']]);
    const other = 'dialog_id,speaker,text\nd,user,Hi\n';
    expect(
      await getInputErrorMessage(
        readAllDialogs(createTempDirectory({ 'a.txt': latin1, 'b.csv': other })),
      ),
    ).toContain('--encoding windows-1252');
    expect(
      (await readAllDialogs(createTempDirectory({ 'a.txt': utf16, 'b.csv': other }))).map(
        ({ id }) => id,
      ),
    ).toEqual(['d', 'b:d']);
  });
});

describe('workbooks', () => {
  const createSheet = (name, value, numFmt = undefined) => ({
    name,
    rows: [['Title'], HEADER.split(','), [name, 'user', 'x', value]],
    cells: new Map([['2,3', { value, style: { numFmt } }]]),
  });

  it.each([
    ['2027-03-04', 46_450, 'm/d/yy'],
    ['2027-03-04T12:00:00', 46_450.5, 'd.m.yyyy h:mm'],
    ['3:00 PM', 0.625, 'h:mm AM/PM'],
    ['00042', 42, '00000'],
    ['19.90', 19.9, '0.00'],
    ['19.99', 19.99, '0'],
    ['0.3', 0.1 + 0.2, undefined],
  ])('reads the cell %s', async (expected, value, numFmt) => {
    expect(
      await readStates(await writeXlsx({ sheets: [createSheet('a', value, numFmt)] })),
    ).toEqual([{ h: { p: expected } }]);
  });

  it('reads each sheet of dialogs, also inside an archive', async () => {
    const bytes = await writeXlsx({
      sheets: [
        createSheet('train', 1),
        { name: 'Notes', rows: [['a', 'b']] },
        createSheet('test', 2),
      ],
    });
    for (const content of [bytes, createZip({ 'a.xlsx': bytes })])
      expect((await readFile('x', content)).map(({ split }) => split)).toEqual(['train', 'test']);
  });

  it('rejects a workbook that exceeds the limit on unpacked size', async () => {
    const bytes = Buffer.from(createZip({ 'xl/workbook.xml': 'x' }));
    bytes.writeUInt32LE(2 ** 30, bytes.indexOf('PK\x01\x02') + 24);
    expect(await getInputErrorMessage(readFile('x.xlsx', bytes))).toContain('limit');
  });
});

describe('directories', () => {
  it('joins part files, and skips empty and uncommitted ones', async () => {
    const createPart = (...rows) => joinLines('dialog_id,turn,speaker,text', ...rows);
    const directory = createTempDirectory({
      _SUCCESS: '',
      'part-0.csv': createPart('a,1,user,second', 'b,0,user,other'),
      'part-1.csv': '',
      'part-2.csv': createPart('a,0,user,first'),
      '_temporary/part-3.csv': createPart('c,0,user,x'),
    });
    expect((await readAllDialogs(directory)).map(getTexts)).toEqual([
      ['first', 'second'],
      ['other'],
    ]);
  });

  it('rejects a scattered dialog that has no order', async () => {
    const part = joinLines(HEADER, '1,user,a,', '2,user,b,');
    expect(
      await getInputErrorMessage(
        readAllDialogs(createTempDirectory({ 'part-0.csv': part, 'part-1.csv': part })),
      ),
    ).toContain('add a turn column');
  });

  it('takes columns from partition directories', async () => {
    const directory = createTempDirectory({
      'split=dev/dialog_id=a%2F1/x.csv': 'speaker,text\nuser,Hi\n',
    });
    expect(await readAllDialogs(directory)).toMatchObject([{ id: 'a/1', split: 'dev' }]);
  });

  it('notes a database and a listed id that no dialog has', async () => {
    const notes = await collectNotes(
      createTempFile(
        'x.zip',
        createZip({
          'a.json': [createDialog('a')],
          'Ports.json': [{ name: 'Oban' }],
          'testListFile.txt': 'a\nB404\n',
        }),
      ),
    );
    expect(notes).toMatch(/not dialogs: x.zip\/Ports.json[^]*no dialog has: B404\./);
  });
});

describe('JSON', () => {
  it.each(['12345678901234567890', '19.90', '1e3', '0.0000001'])(
    'keeps the digits of %s in every layout',
    async (number) => {
      const record = `{"id":1234567890123456789,\t"turns":[{"speaker":"user","text":"x","state":{"p":${number}}}]}`;
      for (const text of [record, `[${record}]`, record.replace('\t', '\n')]) {
        const [actual] = await readFile('x', text);
        expect([actual.id, getStates(actual)]).toEqual([
          '1234567890123456789',
          [{ default: { p: number } }],
        ]);
      }
    },
  );

  const question = { role: 'user', content: 'Hi' };
  const answer = { role: 'assistant', content: 'It is.' };
  it.each([
    { input: [question, { type: 'function_call' }, { type: 'function_call_output' }, answer] },
    { model: 'm', input: 'Hi', output: [answer] },
    { model: 'm', input: 'Hi', output: 'It is.' },
    { custom_id: 'a', body: { messages: [question, answer] } },
    { request: { messages: [question] }, response: { choices: [{ message: answer }] } },
    {
      conversations: [
        { from: 'human', value: 'Hi' },
        { from: 'gpt', value: 'It is.' },
      ],
    },
    { contents: [{ parts: [{ text: 'Hi' }] }, { role: 'model', parts: [{ text: 'It is.' }] }] },
    {
      messages: [
        question,
        { ...answer, content: [{ text: 'It ' }, { text: 'is', citations: [] }, { text: '.' }] },
      ],
    },
  ])('reads the chat log %j', async (record) => {
    expect((await readFile('x', toJsonl(record)))[0].turns).toMatchObject([
      { speaker: 'user', text: 'Hi' },
      { speaker: 'system', text: 'It is.' },
    ]);
  });

  it('does not parse a row with an input column as a chat request', async () => {
    const row = { dialog_id: 'a', speaker: 'user', text: 'Hi', model: 'm', input: 'voice' };
    expect(await readTexts(toJsonl(row))).toEqual([['Hi']]);
  });

  it('reads a speaker at a dotted path', async () => {
    const record = { id: 'a', turns: [{ author: { type: 'bot' }, text: 'Hi' }] };
    const [actual] = await readFile('x', record, { columns: { 'author.type': 'speaker' } });
    expect(actual.turns[0].speaker).toBe('system');
  });

  it('notes a span whose text differs from its value', async () => {
    const turn = {
      ...createUserTurn('On Friday', { h: { p: 'Friday' } }),
      spans: [{ domain: 'h', slot: 'p', start: 2, end: 8 }],
    };
    expect(await collectNotes(createTempFile('x', { id: 'a', turns: [turn] }))).toMatch(
      /Spans whose text differs.*: 1 .*" Frida"/,
    );
  });

  it('reads Rasa slot events as states', async () => {
    const userEvent = { event: 'user', text: 'x' };
    const createSlotEvent = (name, value) => ({ event: 'slot', name, value });
    const events = [
      userEvent,
      createSlotEvent('day', 'Friday'),
      createSlotEvent('requested_slot', 'n'),
      userEvent,
      createSlotEvent('n', 2),
      { event: 'bot', text: 'Booked' },
      createSlotEvent('n', null),
      userEvent,
      { event: 'restart' },
      userEvent,
    ];
    const day = { default: { day: 'Friday' } };
    expect(await readStates([{ sender_id: 'a', events }])).toEqual([
      day,
      { default: { day: 'Friday', n: '2' } },
      day,
      {},
    ]);
  });

  it('reads Label Studio regions as spans', async () => {
    const value = {
      start: '1',
      end: '1',
      startOffset: 3,
      endOffset: 9,
      text: 'Friday',
      paragraphlabels: ['appt.day'],
    };
    const dialogue = [
      { author: 'agent', text: 'When?' },
      { author: 'customer', text: 'On Friday' },
    ];
    const annotations = [
      { result: [{ type: 'paragraphlabels', value }] },
      { was_cancelled: true, result: [] },
    ];
    const [actual] = await readFile('x', [{ id: 1, data: { dialogue }, annotations }]);
    expect(actual.turns.map(getSpanTexts)).toEqual([[], [['day', 'Friday']]]);
  });
});
