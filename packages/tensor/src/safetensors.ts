/** The safetensors format: an 8-byte header length, a JSON header, then the tensor data. */
import { type FileHandle, open, writeFile } from 'node:fs/promises';

import { formatSystemError, hasCode, InputError, replaceFile } from '@slotflow/core';
import { z } from 'zod';

import { getElementCount, type HostTensor, type HostTensors } from './tensor.js';

/** A corrupt or truncated file, as distinct from an I/O error on a possibly valid file. */
export class CorruptFileError extends InputError {}

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int().nonnegative()),
  data_offsets: z.tuple([z.int().nonnegative(), z.int().nonnegative()]),
});
const headerSchema = z
  .object({ __metadata__: z.record(z.string(), z.string()).default({}) })
  .catchall(entrySchema);

export interface Safetensors {
  readonly tensors: HostTensors;
  readonly metadata: Readonly<Record<string, string>>;
}

/** Writes float32 tensors atomically. The output bytes are deterministic. */
export async function writeSafetensors(
  file: string,
  tensors: HostTensors,
  metadata: Safetensors['metadata'] = {},
): Promise<void> {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let offset = 0;
  const chunks = Object.keys(tensors)
    .sort()
    .map((name) => {
      const { shape, data } = tensors[name]!;
      header[name] = { dtype: 'F32', shape, data_offsets: [offset, (offset += data.byteLength)] };
      return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    });
  const json = Buffer.from(JSON.stringify(header));
  const headerBytes = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  headerBytes.writeBigUInt64LE(BigInt(headerBytes.length - 8));
  json.copy(headerBytes, 8);
  // Written in chunks, because a large checkpoint is too big for one buffer.
  await replaceFile(file, (temporaryFile) => writeFile(temporaryFile, [headerBytes, ...chunks]));
}

type Entry = z.infer<typeof entrySchema>;

/** The floating-point dtypes: bytes per value, and the conversion to float32. */
const FLOAT_TYPES = new Map<string, [number, (buffer: ArrayBuffer) => Float32Array]>([
  ['F64', [8, (buffer) => new Float32Array(new Float64Array(buffer))]],
  ['F32', [4, (buffer) => new Float32Array(buffer)]],
  ['F16', [2, (buffer) => new Float32Array(new Float16Array(buffer))]],
  ['BF16', [2, decodeBfloat16]],
]);

/** A bfloat16 value is the upper 16 bits of a float32. */
function decodeBfloat16(buffer: ArrayBuffer): Float32Array {
  const bits = new Uint32Array(new Uint16Array(buffer));
  for (let index = 0; index < bits.length; index++) bits[index]! <<= 16;
  return new Float32Array(bits.buffer);
}

export interface TensorDescription {
  readonly dtype: string;
  readonly shape: readonly number[];
  /** Whether `readSafetensors` can convert `dtype` to float32. */
  readonly isSupported: boolean;
}

/** Describes every tensor from the header alone, and rejects a truncated file. */
export function describeSafetensors(file: string): Promise<Map<string, TensorDescription>> {
  return withSafetensors(file, async ({ entries }) => {
    const descriptions = entries.map(
      ([name, { dtype, shape }]) =>
        [name, { dtype, shape, isSupported: FLOAT_TYPES.has(dtype) }] as const,
    );
    return new Map(descriptions);
  });
}

/** Reads the floating-point tensors as float32, and skips those of any other dtype. */
export function readSafetensors(file: string): Promise<Safetensors> {
  return withSafetensors(file, async ({ entries, metadata, readData }) => {
    const tensors: Record<string, HostTensor> = {};
    for (const [name, entry] of entries) {
      const [, decode] = FLOAT_TYPES.get(entry.dtype) ?? [];
      if (decode) tensors[name] = { shape: entry.shape, data: decode(await readData(entry)) };
    }
    return { tensors, metadata };
  });
}

interface OpenSafetensors {
  readonly entries: readonly (readonly [string, Entry])[];
  readonly metadata: Safetensors['metadata'];
  readData(entry: Entry): Promise<ArrayBuffer>;
}

async function withSafetensors<T>(
  file: string,
  callback: (opened: OpenSafetensors) => Promise<T>,
): Promise<T> {
  let handle: FileHandle | undefined;
  try {
    handle = await open(file);
    const { size } = await handle.stat();
    const readBytes = async (start: number, length: number): Promise<ArrayBuffer> => {
      if (start + length > size) throw new RangeError('truncated file');
      const bytes = new Uint8Array(length);
      await handle!.read(bytes, 0, length, start);
      return bytes.buffer;
    };
    const start = 8 + Number(Buffer.from(await readBytes(0, 8)).readBigUInt64LE());
    const json: unknown = JSON.parse(Buffer.from(await readBytes(8, start - 8)).toString());
    const { __metadata__: metadata, ...entries } = headerSchema.parse(json);
    for (const { dtype, shape, data_offsets: offsets } of Object.values(entries)) {
      const [byteWidth] = FLOAT_TYPES.get(dtype) ?? [];
      if (start + offsets[1] > size) throw new RangeError('truncated data');
      if (byteWidth && offsets[1] - offsets[0] !== byteWidth * getElementCount(shape))
        throw new RangeError('data_offsets do not match the shape');
    }
    return await callback({
      entries: Object.entries(entries),
      metadata,
      readData: ({ data_offsets: [from, to] }) => readBytes(start + from, to - from),
    });
  } catch (error) {
    const remedy = 'Restore it from an intact copy, or train again.';
    if (hasCode(error, 'ENOENT')) throw new InputError({ file, cause: 'no such file', remedy });
    if (!(error instanceof Error && 'syscall' in error))
      throw new CorruptFileError({
        file,
        cause: 'it is damaged, or not a safetensors file',
        remedy,
      });
    const cause = `it cannot be read (${formatSystemError(error)})`;
    throw new InputError({ file, cause, remedy: 'Fix that error, and run the command again.' });
  } finally {
    await handle?.close();
  }
}
