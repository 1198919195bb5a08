import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { InputError } from '@slotflow/core';
import { afterAll, expect, it } from 'vitest';

import { toFloatTensor } from './numbers.fixture.js';
import { readSafetensors, writeSafetensors } from './safetensors.js';

const directory = await mkdtemp(join(tmpdir(), 'slotflow-safetensors-'));
afterAll(() => rm(directory, { recursive: true }));
const file = join(directory, 'w.safetensors');

const tensors = {
  'layer/é': toFloatTensor([2, 2], [1.5, -0, Infinity, 1e-40]),
  empty: toFloatTensor([0, 3], []),
  view: { shape: [], data: Float32Array.of(7, 8, 9).subarray(1, 2) },
};

async function toBytes(...args) {
  await writeSafetensors(file, ...args);
  return readFile(file);
}

it('round-trips tensors and metadata exactly', async () => {
  await writeSafetensors(file, tensors, { note: 'né' });
  expect(await readSafetensors(file)).toEqual({ tensors, metadata: { note: 'né' } });
});

it('writes the byte layout of the safetensors specification', async () => {
  const bytes = await toBytes({ w: toFloatTensor([2], [1, -2]) });
  const start = 8 + bytes.readUInt32LE(0);
  const { w } = JSON.parse(bytes.toString('utf8', 8, start));
  expect(w).toEqual({ dtype: 'F32', shape: [2], data_offsets: [0, 8] });
  expect([start % 8, bytes.toString('hex', start)]).toEqual([0, '0000803f000000c0']);
});

it('writes identical bytes for any tensor order', async () => {
  const reversed = Object.fromEntries(Object.entries(tensors).reverse());
  expect(await toBytes(reversed)).toEqual(await toBytes(tensors));
});

it('skips a tensor that is not floating-point', async () => {
  const bytes = await toBytes({ a: toFloatTensor([1], [1]), b: toFloatTensor([1], [2]) });
  await writeFile(file, bytes.toString('latin1').replace('F32', 'I32'), 'latin1');
  expect((await readSafetensors(file)).tensors).toEqual({ b: toFloatTensor([1], [2]) });
});

it('rejects a truncated or missing file', async () => {
  const completeBytes = await toBytes(tensors);
  for (const end of [0, 5, 30, -1]) {
    await writeFile(file, completeBytes.subarray(0, end));
    await expect(readSafetensors(file)).rejects.toThrow(`${file}: it is damaged`);
  }
  await expect(readSafetensors(join(directory, 'absent'))).rejects.toThrow(InputError);
});

it.each([
  ['F16', '003c00c1', [1, -2.5]],
  ['F16', '0100ff7b', [2 ** -24, 65504]],
  ['BF16', '803f20c0', [1, -2.5]],
  ['F64', '000000000000f83f', [1.5]],
])('converts %s %s to float32', async (dtype, hex, expected) => {
  const entry = { dtype, shape: [expected.length], data_offsets: [0, hex.length / 2] };
  const header = Buffer.from(JSON.stringify({ w: entry }));
  await writeFile(file, [
    BigUint64Array.of(BigInt(header.length)),
    header,
    Buffer.from(hex, 'hex'),
  ]);
  expect((await readSafetensors(file)).tensors).toEqual({
    w: toFloatTensor(entry.shape, expected),
  });
});
