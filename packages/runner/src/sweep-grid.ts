/** Parses a sweep file into the cells of its grid. */
import { readFile } from 'node:fs/promises';

import { formatFirstIssue, formatSystemError, InputError } from '@slotflow/core';
import { z } from 'zod';

const MAX_RUN_COUNT = 10_000;

/** Creates a schema for a list of unique values. A single value is wrapped in a list. */
function createAxisSchema<T>(value: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (input) => (Array.isArray(input) ? input : [input]),
    z
      .array(value)
      .min(1)
      .refine(
        (values) => new Set(values.map((item) => JSON.stringify(item))).size === values.length,
        'a value is listed twice',
      ),
  );
}

const nameSchema = z.string().min(1);
const keySchema = nameSchema.refine((item) => item !== 'seed', 'list seeds under `seeds`');

const sweepSchema = z.strictObject({
  /** Each entry is one corpus: a path, or a list of paths that are read together. */
  data: createAxisSchema(createAxisSchema(nameSchema)).optional(),
  recipes: createAxisSchema(nameSchema).default(['quick']),
  /** Named groups of settings that change together. */
  variants: z
    .record(nameSchema, z.record(keySchema, z.unknown()).nullable())
    .refine((values) => Object.keys(values).length > 0, 'name at least one')
    .optional(),
  set: z.record(keySchema, createAxisSchema(z.unknown())).default({}),
  seeds: createAxisSchema(
    z
      .int()
      .min(0)
      .max(2 ** 31 - 1),
  ).optional(),
  test: z.boolean().default(false),
});

export interface SweepCell {
  /** The cell's value on each axis, as written in the sweep file. */
  readonly labels: Readonly<Record<string, string>>;
  /** The corpus paths. Undefined for the demo corpus. */
  readonly data: readonly string[] | undefined;
  readonly recipe: string;
  /** `KEY=VALUE` assignments in the format of `--set`. */
  readonly set: readonly string[];
}

export interface SweepGrid {
  readonly cells: readonly SweepCell[];
  /** An `undefined` element selects the recipe's seed. */
  readonly seeds: readonly (number | undefined)[];
  readonly test: boolean;
}

function formatAssignment([setting, value]: [string, unknown]): string {
  return `${setting}=${JSON.stringify(value)}`;
}

/** Reads and validates the sweep `file`. `parse` decodes its bytes, for example as YAML. */
export async function readSweepGrid(
  file: string,
  parse: (bytes: Buffer, file: string) => unknown,
): Promise<SweepGrid> {
  const createError = (cause: string): InputError =>
    new InputError({ file, cause, remedy: 'docs/clusters.md describes a sweep file.' });
  const bytes = await readFile(file).catch((error: unknown) => {
    throw createError(`it cannot be read (${formatSystemError(error)})`);
  });
  const parsed = sweepSchema.safeParse(parse(bytes, file));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw createError(
      issue?.code === 'invalid_key' ? issue.issues[0]!.message : formatFirstIssue(parsed.error),
    );
  }
  const { data = [undefined], recipes, variants, set, seeds = [undefined], test } = parsed.data;
  for (const [variant, settings] of Object.entries(variants ?? {})) {
    const duplicateKey = Object.keys(settings ?? {}).find((item) => Object.hasOwn(set, item));
    if (duplicateKey)
      throw createError(`"${duplicateKey}" is under \`set\` and in the variant "${variant}" too`);
  }

  const axes: Partial<SweepCell>[][] = [
    data.map((paths) => ({ labels: { data: paths?.join(' + ') ?? 'demo' }, data: paths })),
    recipes.map((recipe) => ({ labels: { recipe }, recipe })),
    variants
      ? Object.entries(variants).map(([variant, settings]) => ({
          labels: { variant },
          set: Object.entries(settings ?? {}).map(formatAssignment),
        }))
      : [{}],
    ...Object.entries(set).map(([setting, values]) =>
      values.map((value) => ({
        labels: { [setting]: typeof value === 'string' ? value : JSON.stringify(value) },
        set: [formatAssignment([setting, value])],
      })),
    ),
  ];
  const runCount = axes.reduce((count, points) => count * points.length, seeds.length);
  if (runCount > MAX_RUN_COUNT)
    throw createError(`it has ${runCount} runs, and a sweep has at most ${MAX_RUN_COUNT}`);
  const cells = axes.reduce<SweepCell[]>(
    (partialCells, points) =>
      partialCells.flatMap((cell) =>
        points.map((point) => ({
          ...cell,
          ...point,
          labels: { ...cell.labels, ...point.labels },
          set: [...cell.set, ...(point.set ?? [])],
        })),
      ),
    [{ labels: {}, data: undefined, recipe: 'quick', set: [] }],
  );
  return { cells, seeds, test };
}
