/** The JSON Schema that editors use, generated from the zod schemas. */
import { TRACKER_NAMES, type TrackerName } from '@slotflow/models';
import { z } from 'zod';

import { BUILT_IN_RECIPES } from './built-in.js';
import { createRecipeSchema, trackerSchema } from './schema.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** Returns the schema of each top-level setting. */
function getSectionSchemas(tracker: TrackerName): Record<string, Schema> {
  const schema = z.toJSONSchema(createRecipeSchema(tracker), { io: 'input', target: 'draft-7' });
  // A section whose lines are all commented out is null.
  return Object.fromEntries(
    Object.entries(schema.properties as Record<string, Schema>).map(([name, section]) => [
      name,
      section.type === 'object' || section.type === 'array'
        ? { ...section, type: [section.type, 'null'] }
        : section,
    ]),
  ) as Record<string, Schema>;
}

/**
 * Returns a condition that matches recipes for `tracker`. A recipe extending a file may not match.
 */
function createTrackerCondition(tracker: TrackerName): Schema {
  const builtIn = [...BUILT_IN_RECIPES]
    .filter(([, settings]) => trackerSchema.parse(settings.tracker) === tracker)
    .map(([name]) => name);
  const isDefault = tracker === trackerSchema.parse(undefined);
  return {
    anyOf: [
      { required: ['tracker'], properties: { tracker: { const: tracker } } },
      {
        required: isDefault ? [] : ['extends'],
        properties: { tracker: false, extends: { enum: builtIn } },
      },
    ],
  };
}

export function createRecipeJsonSchema(): Schema {
  const common = getSectionSchemas(trackerSchema.parse(undefined));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Slotflow recipe',
    type: 'object',
    properties: {
      $schema: { type: 'string' },
      extends: {
        description: 'Names the base recipe: a built-in name, or a path relative to this file.',
        anyOf: [{ enum: [...BUILT_IN_RECIPES.keys()] }, { type: 'string' }],
      },
      ...common,
      pack: {},
      model: {},
    },
    // A setting may be written as one dotted key, such as `train.epochs`.
    patternProperties: { [`^(${Object.keys(common).join('|')})\\.`]: {} },
    additionalProperties: false,
    allOf: TRACKER_NAMES.map((tracker) => {
      const { pack, model } = getSectionSchemas(tracker);
      return {
        if: createTrackerCondition(tracker),
        then: { properties: { pack: pack!, model: model! } },
      };
    }),
  };
}
