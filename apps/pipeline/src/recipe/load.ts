import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

import { hasCode, InputError, isJsonObject } from '@slotflow/core';
import { PUBLIC_CORPORA } from '@slotflow/ingest';
import { getRecipeSettings, readModelSpec } from '@slotflow/models';

import type { RecipeFlags } from '../flags.js';
import { resolveInRunDirectory } from '../run-directory.js';
import { FILES } from '../stages/files.js';
import { parseYaml } from '../yaml.js';
import { BUILT_IN_RECIPES, type Settings } from './built-in.js';
import { selectSchema, validateRecipe } from './check.js';
import { getIngestOverrides } from './ingest-flags.js';
import { listKeys } from './keys.js';
import { type Recipe } from './schema.js';

/** Merges `changes` into `base`. Objects are merged recursively, and other values are replaced. */
function mergeSettings(base: Settings, changes: Settings): Settings {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(changes)) {
    const baseValue = merged.get(key);
    if (value === undefined) continue;
    merged.set(
      key,
      isJsonObject(value) ? mergeSettings(isJsonObject(baseValue) ? baseValue : {}, value) : value,
    );
  }
  return Object.fromEntries(merged);
}

async function readNamedRecipe(
  name: string,
  baseDirectory: string,
  ancestorFiles: readonly string[],
): Promise<Settings> {
  const builtIn = BUILT_IN_RECIPES.get(name);
  if (builtIn) return builtIn;
  const file = resolve(baseDirectory, name);
  const createError = (cause: string, remedy: string): InputError =>
    new InputError({ file: name, cause, remedy });
  if (ancestorFiles.includes(file))
    throw createError('the recipe extends itself', 'Remove the `extends` cycle.');
  const bytes = await readFile(file).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT', 'EISDIR', 'ENOTDIR')) throw error;
    throw createError(
      'no such recipe',
      `Name a YAML or JSON file, or one of: ${[...BUILT_IN_RECIPES.keys()].join(', ')}.`,
    );
  });
  const content = parseYaml(bytes, name);
  if (content === null) throw createError('the recipe is empty', 'Add settings, or omit --recipe.');
  if (!isJsonObject(content))
    throw createError(
      'a recipe is a mapping of settings',
      'For example, write `train: {epochs: 5}`.',
    );
  const { extends: base, ...fileSettings } = content;
  const inherited = await readNamedRecipe(String(base ?? 'quick'), dirname(file), [
    ...ancestorFiles,
    file,
  ]);
  // A section whose lines are all commented out is null, and changes nothing.
  const settings = Object.entries(fileSettings)
    .filter(([, value]) => value !== null)
    .reduce(assignSetting, inherited);
  return resolveRecipePaths(dirname(file), settings, name);
}

/** Resolves the file paths in `settings` to absolute paths, relative to `directory`. */
function resolveRecipePaths(directory: string, settings: Settings, origin: string): Settings {
  const recipe = validateRecipe(settings, origin);
  const evaluate = recipe.evaluate?.map(({ gold, variants, ...entry }) => ({
    ...entry,
    gold: gold && resolveCorpus(directory, gold),
    variants: variants && resolve(directory, variants),
  }));
  // A pretrained model name is a local directory if that exists, and otherwise a hub model id.
  const resolveIfLocal = (name: unknown): string | undefined =>
    typeof name === 'string' && existsSync(resolve(directory, name))
      ? resolve(directory, name)
      : undefined;
  const backbone = resolveIfLocal(isJsonObject(settings.pack) && settings.pack.backbone);
  const encoder = resolveIfLocal(recipe.label.w2ner.encoder);
  return mergeSettings(settings, {
    evaluate,
    init: recipe.init && resolveModelDirectory(directory, recipe.init),
    pack: backbone && { backbone },
    label: encoder && { w2ner: { encoder } },
  });
}

/**
 * Resolves `name` relative to `directory`, unless it is a public corpus and that path is missing.
 */
export function resolveCorpus(directory: string, name: string): string {
  const path = resolve(directory, name);
  return Object.hasOwn(PUBLIC_CORPORA, name.toLowerCase()) && !existsSync(path) ? name : path;
}

function resolveModelDirectory(baseDirectory: string, path: string): string {
  return resolveInRunDirectory(resolve(baseDirectory, path), FILES.model);
}

/** Sets a dotted `key`. The remainder after the known prefix is one name, such as `hotel.area`. */
function assignSetting(settings: Settings, [key, value]: [string, unknown]): Settings {
  const prefix = listKeys(selectSchema(settings)).findLast((knownKey) =>
    key.startsWith(`${knownKey}.`),
  );
  const path = prefix ? [...prefix.split('.'), key.slice(prefix.length + 1)] : [key];
  return mergeSettings(
    settings,
    path.reduceRight((inner, part) => ({ [part]: inner }), value) as Settings,
  );
}

function parseAssignment(text: string): [string, unknown] {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!key || !value) {
    throw new InputError({
      file: `--set ${text}`,
      cause: 'it is not KEY=VALUE',
      remedy: 'For example, write --set train.epochs=5.',
    });
  }
  return [key.trim(), parseYaml(value, `--set ${text}`)];
}

/**
 * Overrides `base` in order with `--recipe`, `--set`, then `--seed`, `--init` and reading flags.
 */
export async function loadRecipe(flags: RecipeFlags, base: Settings = {}): Promise<Recipe> {
  const changes = (flags.set ?? []).map(parseAssignment);
  const namedSettings = await readNamedRecipe(flags.recipe ?? 'quick', '.', []);
  const init = flags.init ?? new Map(changes).get('init') ?? namedSettings.init;
  const tracker = new Map(changes).get('tracker') ?? namedSettings.tracker ?? base.tracker;
  const initialSettings =
    typeof init === 'string'
      ? await inheritModelSettings(base, resolveModelDirectory('.', init), tracker)
      : base;
  let settings = mergeSettings(initialSettings, namedSettings);
  if (flags.set)
    settings = resolveRecipePaths('.', changes.reduce(assignSetting, settings), '--set');
  const overrides = {
    seed: flags.seed,
    init: flags.init && resolveModelDirectory('.', flags.init),
    ingest: getIngestOverrides(flags),
  };
  return validateRecipe(mergeSettings(settings, overrides), 'the flags');
}

/** Uses the settings of the `init` model as defaults. Its `model` section also overrides `base`. */
async function inheritModelSettings(
  base: Settings,
  init: string,
  tracker: unknown,
): Promise<Settings> {
  if (base.init === init) return base;
  const inherited = getRecipeSettings(await readModelSpec(init));
  if (tracker !== undefined && tracker !== inherited.tracker) {
    throw new InputError({
      file: init,
      cause: `this model's tracker is ${inherited.tracker}, so a run of ${tracker} cannot continue from it`,
      remedy: 'Use a recipe of that tracker, or leave out init.',
    });
  }
  return mergeSettings(mergeSettings(inherited, base), { model: inherited.model });
}
