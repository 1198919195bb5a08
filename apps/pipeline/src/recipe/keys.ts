import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

/** Lists every dotted key of `schema`, including sections. Keys contain no array indices. */
export function listKeys(schema: z.ZodType): string[] {
  const collectKeys = (node: z.core.JSONSchema.JSONSchema, path: string): string[] =>
    Object.entries(((node.items as typeof node | undefined) ?? node).properties ?? {}).flatMap(
      ([name, child]) => [path + name, ...collectKeys(child as typeof node, `${path}${name}.`)],
    );
  return collectKeys(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), '');
}

/**
 * Returns the key nearest to `unknownKey` by edit distance, of the full key or its last segment.
 */
export function findClosestKey(
  unknownKey: string,
  knownKeys: readonly string[],
): string | undefined {
  const normalizeKey = (key: string): string => key.toLowerCase().replace(/[_-]/g, '');
  const getLeafName = (key: string): string => normalizeKey(key).split('.').at(-1)!;
  const [closest] = knownKeys
    .map((key) => ({
      key,
      cost: Math.min(
        distance(normalizeKey(unknownKey), normalizeKey(key)),
        distance(getLeafName(unknownKey), getLeafName(key)) + 0.5,
      ),
    }))
    // Ties prefer the shallower key: `train.epochs` over `label.w2ner.epochs`.
    .sort((a, b) => a.cost - b.cost || a.key.split('.').length - b.key.split('.').length);
  return closest && closest.cost <= Math.max(2.5, getLeafName(unknownKey).length / 3)
    ? closest.key
    : undefined;
}
