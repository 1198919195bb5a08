/** Preserves JSON numbers whose digits a double would change, such as `19.90` or a 19-digit id. */

/** Matches every inexact number, and some text in strings. It gates the reviver, which is slow. */
const INEXACT_NUMBER = /\b\d(?:\d*\.\d*0|[\d.]{15,}|\.0{6}\d+|[\d.]*[eE][+-]?\d+)\s*[,\]}]/;

function isExactNumber(source: string): boolean {
  return String(Number(source)) === source;
}

/** `JSON.parse`, except that a number which does not round-trip is returned as its source text. */
export function parseExactJson(json: string): unknown {
  if (!INEXACT_NUMBER.test(json)) return JSON.parse(json);
  try {
    return JSON.parse(json, (_, value: unknown, context?: { source?: string }) =>
      typeof value === 'number' && !isExactNumber(context!.source!) ? context!.source : value,
    );
  } catch (error) {
    // A reviver overflows the stack on deep nesting. Callers reject such nesting with a message
    // that names the limit.
    if (error instanceof RangeError) return JSON.parse(json);
    throw error;
  }
}
