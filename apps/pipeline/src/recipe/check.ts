/** Validates recipe settings. Errors name the invalid setting. */
import { formatFirstIssue, InputError } from '@slotflow/core';
import type { z } from 'zod';

import type { Settings } from './built-in.js';
import { findClosestKey, listKeys } from './keys.js';
import { createRecipeSchema, type Recipe, trackerSchema } from './schema.js';

export function selectSchema(settings: Settings): z.ZodType<Recipe> {
  // For an unknown tracker name, the default tracker's schema reports the error.
  return createRecipeSchema(trackerSchema.catch('onepass').parse(settings.tracker));
}

/** Formats a union error, such as for `auto` or a number. Zod's default is only "Invalid input". */
function formatUnionIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_union') return undefined;
  const expected = issue.errors.map(([first]) => /expected ("?\w+"?)/.exec(first!.message)?.[1]);
  return `expected ${expected.join(' or ')}, received ${JSON.stringify(issue.input)}`;
}

/** Parses `settings`. Errors name `origin`, the file or flag that was applied last. */
export function validateRecipe(settings: Settings, origin: string): Recipe {
  const schema = selectSchema(settings);
  const parsed = schema.safeParse(settings, { error: formatUnionIssue });
  if (parsed.success) return parsed.data;
  const unknownKeyIssue = parsed.error.issues.find((issue) => issue.code === 'unrecognized_keys');
  if (!unknownKeyIssue) {
    throw new InputError({
      file: origin,
      cause: formatFirstIssue(parsed.error),
      remedy: 'Correct that setting: docs/recipes.md describes each.',
    });
  }
  const section = unknownKeyIssue.path.filter((part) => typeof part === 'string');
  const key = [...section, unknownKeyIssue.keys[0]].join('.');
  const knownKeys = [...listKeys(schema), 'extends'].filter((knownKey) => knownKey !== key);
  const suggestion = findClosestKey(key, knownKeys);
  const siblings = knownKeys.filter(
    (knownKey) => knownKey.split('.').slice(0, -1).join() === section.join(),
  );
  throw new InputError({
    file: origin,
    cause: `"${key}" is not a recipe setting`,
    remedy: suggestion
      ? `Did you mean "${suggestion}"?`
      : `The settings there are ${siblings.join(', ')}.`,
  });
}
