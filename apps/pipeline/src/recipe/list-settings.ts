import type { TrackerName } from '@slotflow/models';
import { z } from 'zod';

import { createRecipeSchema } from './schema.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface SettingInfo {
  /** The dotted key, without array indices. */
  readonly key: string;
  readonly description: string | undefined;
  readonly defaultValue: unknown;
  readonly isRequired: boolean;
  /** Whether the key only groups other settings. */
  readonly isSection: boolean;
}

function listProperties(schema: JsonSchema, prefix: string): SettingInfo[] {
  const variants = [schema, schema.items ?? {}, ...(schema.anyOf ?? [])] as JsonSchema[];
  return variants.flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties as Record<string, JsonSchema>).flatMap(([name, property]) => [
      {
        key: prefix + name,
        description: property.description,
        defaultValue: property.default,
        isRequired: required.includes(name),
        isSection: property.properties !== undefined,
      },
      ...listProperties(property, `${prefix}${name}.`),
    ]),
  );
}

/** Lists every section and setting of a recipe for `tracker`, in schema order. */
export function listSettings(tracker: TrackerName): SettingInfo[] {
  return listProperties(z.toJSONSchema(createRecipeSchema(tracker), { io: 'input' }), '');
}
