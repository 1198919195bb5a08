/** Control characters, line separators and bidirectional controls. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Escapes the characters of `text` that a terminal would interpret, as `\uXXXX`. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Quotes and escapes `text` for a message, truncating it to 60 characters. */
export function quoteText(text: string): string {
  return escapeUnprintable(JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text));
}
