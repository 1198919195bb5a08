import { gzipSync } from 'node:zlib';

import {
  compressionRegistry,
  CompressionType,
  DateDay,
  Decimal,
  DurationSecond,
  Field,
  Float32,
  IntervalMonthDayNano,
  List,
  makeData,
  makeVector,
  Struct,
  Table,
  tableFromArrays,
  tableToIPC,
  TimeSecond,
  TimestampNanosecond,
  TimestampSecond,
  Utf8,
  vectorFromArray,
} from 'apache-arrow';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { compressFrameSync } from 'lz4-napi';
import { expect, it } from 'vitest';

import {
  createUserTurn,
  getInputErrorMessage,
  getStates,
  readFile,
  toJsonl,
} from '../files.fixture.js';

const CSV = 'dialog_id,speaker,text,hotel.room\n7,user,Hi,0042\n7,system,Yes?,\n8,user,Bye,\n';
const columns = {
  dialog_id: BigInt64Array.of(7n, 7n, 8n),
  speaker: ['user', 'system', 'user'],
  text: ['Hi', 'Yes?', 'Bye'],
  'hotel.room': ['0042', null, null],
};
const columnData = Object.entries(columns).map(([name, data]) => ({ name, data }));

const FILES = {
  'rows.parquet': new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 2 })),
  'rows.feather': tableToIPC(tableFromArrays(columns), 'file'),
  'rows.arrows': tableToIPC(tableFromArrays(columns), 'stream'),
};

it.each(Object.entries(FILES))(
  'parses %s to the same dialogs as the CSV, gzipped or not',
  async (name, bytes) => {
    const expected = await readFile('rows.csv', CSV);
    expect(await readFile(name, bytes)).toEqual(expected);
    expect(await readFile(`${name}.gz`, gzipSync(bytes))).toEqual(expected);
  },
);

it.each(Object.entries(FILES))('rejects a truncated %s', async (name, bytes) => {
  expect(await getInputErrorMessage(readFile(name, bytes.subarray(0, -30)))).toContain(
    'cut off or damaged',
  );
});

it('reads one dialog per row, with the state as nested columns', async () => {
  const records = [{ id: 'a', turns: [createUserTurn('x', { hotel: { area: 'east' } })] }];
  const createStruct = (types) =>
    new Struct(Object.entries(types).map(([name, type]) => new Field(name, type, true)));
  const state = createStruct({ hotel: createStruct({ area: new Utf8() }) });
  const turn = createStruct({ speaker: new Utf8(), text: new Utf8(), state });
  const turns = vectorFromArray([records[0].turns], new List(new Field('item', turn)));
  const bytes = tableToIPC(new Table({ id: vectorFromArray(['a']), turns }), 'file');
  expect(await readFile('x.arrow', bytes)).toEqual(await readFile('x.jsonl', toJsonl(...records)));
});

const createTextColumn = (value) => vectorFromArray([value], new Utf8());
const createTable = (columns, id = 'a') =>
  new Table({
    dialog_id: createTextColumn(id),
    speaker: createTextColumn('user'),
    text: createTextColumn('x'),
    ...columns,
  });
const createVector = (type, data) => makeVector(makeData({ type, length: 1, data }));

it.each([
  ['2031-03-05', new DateDay(), Int32Array.of(22_343)],
  ['01:00:00', new TimeSecond(), Int32Array.of(3600)],
  ['1970-01-01T00:00:01.000000001', new TimestampNanosecond(), BigInt64Array.of(1_000_000_001n)],
  [
    '2024-05-01T00:00:00+02:00',
    new TimestampSecond('Europe/Berlin'),
    BigInt64Array.of(1_714_514_400n),
  ],
  ['-P2DT1S', new DurationSecond(), BigInt64Array.of(-172_801n)],
  ['P1Y2M3DT4S', new IntervalMonthDayNano(), Int32Array.of(14, 3, 4_000_000_000, 0)],
  ['-0.50', new Decimal(2, 10, 128), Uint32Array.of(-50, -1, -1, -1)],
  ['19.99', new Float32(), Float32Array.of(19.99)],
])('reads the Arrow value %s, in a column and in a struct', async (expected, type, data) => {
  const vector = createVector(type, data);
  const structType = new Struct([new Field('cab.at', type)]);
  const state = makeVector(makeData({ type: structType, length: 1, children: vector.data }));
  for (const columns of [{ 'cab.at': vector }, { state }]) {
    const [dialog] = await readFile('x.arrow', tableToIPC(createTable(columns)));
    expect(getStates(dialog)).toEqual([{ cab: { at: expected } }]);
  }
});

it.each([
  ['19.99', { type: 'FLOAT' }, 19.99],
  ['19.90', { type: 'INT64', converted_type: 'DECIMAL', scale: 2, precision: 9 }, 19.9],
  ['00:00:01.5', { type: 'INT32', converted_type: 'TIME_MILLIS' }, 1500],
  ['P2D', { type: 'INT64' }, 172_800n, new DurationSecond()],
  [
    '1970-01-01T01:00:00+01:00',
    { type: 'INT64', logical_type: { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: true } },
    0n,
    new TimestampSecond('Europe/Berlin'),
  ],
])('reads the Parquet value %s', async (expected, element, value, arrowType = undefined) => {
  const cells = Object.entries({ dialog_id: 'a', speaker: 'user', text: 'x', 'cab.at': value });
  const arrowTable =
    arrowType && createTable({ 'cab.at': createVector(arrowType, BigInt64Array.of(0n)) });
  const buffer = parquetWriteBuffer({
    columnData: cells.map(([name, cell]) => ({ name, data: [cell] })),
    schema: [
      { name: 'root', num_children: 4 },
      ...cells.map(([name]) => ({
        name,
        repetition_type: 'REQUIRED',
        ...(name === 'cab.at' ? element : { type: 'BYTE_ARRAY', converted_type: 'UTF8' }),
      })),
    ],
    kvMetadata: arrowTable && [{ key: 'ARROW:schema', value: tableToIPC(arrowTable).toBase64() }],
  });
  const [dialog] = await readFile('x.parquet', new Uint8Array(buffer));
  expect(getStates(dialog)).toEqual([{ cab: { at: expected } }]);
});

it('reads every stream of a concatenated file', async () => {
  const streams = ['a', 'b'].map((id) => tableToIPC(createTable({}, id)));
  expect((await readFile('x.arrows', Buffer.concat(streams))).map(({ id }) => id)).toEqual([
    'a',
    'b',
  ]);
});

it('reads LZ4 frames with block checksums, as Polars writes them', async () => {
  const text = 'cheap hotel '.repeat(100);
  const compressLz4Frame = (bytes) =>
    compressFrameSync(Buffer.from(bytes), { blockChecksums: true });
  compressionRegistry.set(CompressionType.LZ4_FRAME, { encode: compressLz4Frame });
  const bytes = tableToIPC(
    createTable({ text: createTextColumn(text) }),
    'file',
    CompressionType.LZ4_FRAME,
  );
  compressionRegistry.set(CompressionType.LZ4_FRAME, null);
  expect(Buffer.from(bytes).includes(text)).toBe(false);
  expect((await readFile('x.arrow', bytes))[0].turns[0].text).toBe(text);
});
