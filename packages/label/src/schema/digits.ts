import type { Random } from '@slotflow/core';

/** Replaces the digits of any script with ASCII digits. */
export function toAsciiDigits(text: string): string {
  return text.replace(/[\p{Nd}--[0-9]]/gv, (digit) => {
    // Unicode encodes each script's digits 0 to 9 as consecutive code points, and some of these
    // ranges are adjacent.
    const codePoint = digit.codePointAt(0)!;
    let offset = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(codePoint - offset - 1))) offset++;
    return String(offset % 10);
  });
}

/** Returns a random integer in [`min`, `max`]. */
export function generateInteger(min: number, max: number, random: Random): number {
  return min + random.nextInt(max - min + 1);
}
