import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { formatFirstIssue, InputError, SPEAKERS, SPLITS } from '@slotflow/core';
import { z } from 'zod';

import { FIELD_NAMES, IGNORE, parseSlotColumn } from './formats/field-names.js';
import { FORMAT_NAMES } from './formats/table.js';

const columnTarget = z
  .string()
  .refine((name) => name === IGNORE || FIELD_NAMES.includes(name) || parseSlotColumn(name), {
    message: `expected ${FIELD_NAMES.join(', ')}, ${IGNORE} or a domain.slot (the key is the file's own name)`,
  });

/** The schema of the `ingest` section of a recipe. */
export const ingestSettingsSchema = z.strictObject({
  format: z
    .enum(FORMAT_NAMES)
    .optional()
    .describe(
      'Requires every file to have this format. By default, the format is detected from ' +
        "each file's content.",
    ),
  domains: z
    .array(z.string().trim().min(1))
    .min(1)
    .optional()
    .describe(
      'Drops dialogs whose states contain none of these domains, and removes other domains ' +
        'from the remaining states. A dialog that sets no slot is kept if its published ' +
        'record names the domain.',
    ),
  asSplit: z
    .enum(SPLITS)
    .optional()
    .describe('Assigns every dialog to this split, regardless of the input.'),
  states: z
    .enum(['full', 'changes'])
    .optional()
    .describe(
      'Declares whether the files contain `full` states or only `changes`. By default, ' +
        'states are read as full unless they look like changes.',
    ),
  skipInvalid: z
    .boolean()
    .default(false)
    .describe(
      'Skips invalid dialogs and writes each to `rejected.jsonl` with the reason. An error ' +
        'that affects an entire file still stops the run.',
    ),
  encoding: z
    .string()
    .refine(
      (label) => (normalizeEncoding(label) ?? 'replacement') !== 'replacement',
      'expected an encoding such as utf-8, utf-16le, windows-1252 or shift_jis',
    )
    .optional()
    .describe(
      'Sets the encoding of text files without a byte order mark, such as `windows-1252`, ' +
        '`utf-16le` or `shift_jis`. The default is UTF-8.',
    ),
  splitBy: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Names the column or key, such as `meta.customer`, that is hashed to assign splits if ' +
        'the input declares none. Dialogs with the same value share a split. The default is ' +
        'the dialog id.',
    ),
  columns: z
    .record(z.string(), columnTarget)
    .default({})
    .describe(
      'Maps a column name, key or dotted path of the input to a native field, a ' +
        '`domain.slot` or `ignore`.',
    ),
  slots: z
    .array(z.string().trim().min(1))
    .default([])
    .describe(
      'Lists columns without a domain in their name, such as `day`, that are read as slots ' +
        'of `defaultDomain`.',
    ),
  defaultDomain: z
    .string()
    .trim()
    .min(1)
    .default('default')
    .describe('Sets the domain of slots for which the input names no domain.'),
  nullValues: z
    .array(z.string().trim())
    .optional()
    .describe(
      'Lists the table cells that mean unset, such as `[NA]`. With `[]`, `NULL` and `NA` ' +
        'are values. By default, a null marker that could be a value is an error.',
    ),
  speakers: z
    .record(z.string(), z.enum([...SPEAKERS, IGNORE]))
    .default({})
    .describe('Maps a speaker name of the input to `user`, `system` or `ignore`.'),
  dontcare: z
    .array(z.string().trim().min(1))
    .default([])
    .describe('Lists additional values that are read as `dontcare`.'),
});
export type IngestSettings = z.infer<typeof ingestSettingsSchema>;

/** The settings before defaults are applied: every key is optional. */
export type IngestSettingsInput = z.input<typeof ingestSettingsSchema>;

export function parseSettings(input: IngestSettingsInput): IngestSettings {
  const parsed = ingestSettingsSchema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new InputError({
    cause: `ingest settings: ${formatFirstIssue(parsed.error)}`,
    remedy: `The settings are ${Object.keys(ingestSettingsSchema.shape).join(', ')}.`,
  });
}
