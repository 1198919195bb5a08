/** `#platform` under the `browser` condition. node.ts has the same exports, on Buffer for speed. */
import * as Arrow from 'apache-arrow';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function arrow(): typeof Arrow {
  return Arrow;
}

export function encodeUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

export function countUtf8Bytes(text: string): number {
  return encodeUtf8(text).length;
}

export function createUtf8Decoder(data: Uint8Array): (start: number, end: number) => string {
  return (start, end) => decoder.decode(data.subarray(start, end));
}
