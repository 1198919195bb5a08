const NEWLINE = 0x0a;

/** Yields a stream's lines. A line over `maxBytes` bytes is not buffered, and yields undefined. */
export async function* splitLines(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<Buffer | undefined> {
  let [parts, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      start += part.length + 1;
      if (length + part.length <= maxBytes) parts.push(part);
      else if (length <= maxBytes) yield undefined;
      length += part.length;
      if (end < 0) break;
      if (length <= maxBytes) yield Buffer.concat(parts);
      [parts, length] = [[], 0];
    }
  }
  if (length > 0 && length <= maxBytes) yield Buffer.concat(parts);
}
