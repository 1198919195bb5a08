import type { Tag } from './input.js';

/**
 * Splits `text` into segments; tagged segments have a type. The page embeds this function's source,
 * so it must be self-contained.
 */
export function splitAtTags(
  text: string,
  tags: readonly Tag[] = [],
): [segment: string, type?: string][] {
  return [
    ...tags.flatMap(({ start, end, type }, index): [string, string?][] => [
      [text.slice(tags[index - 1]?.end, start)],
      [text.slice(start, end), type],
    ]),
    [text.slice(tags.at(-1)?.end)],
  ];
}
