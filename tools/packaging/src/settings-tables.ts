/** Generates the settings tables of the docs from the recipe's zod schemas. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { listSettings, loadRecipe } from '@slotflow/pipeline';
import { format, resolveConfig } from 'prettier';

import { ROOT } from './workspace.js';

interface SettingsTable {
  /** A built-in recipe, whose tracker determines the settings of `pack` and `model`. */
  readonly recipe?: string;
  /** Matches the dotted keys of the rows. */
  readonly keys: RegExp;
  /** Omitted from the displayed keys. */
  readonly prefix?: string;
  /** An extra column with the values of a built-in recipe. */
  readonly comparison?: { readonly heading: string; readonly recipe: string };
}

/** Tables by file in docs/, then by the name in the marker `<!-- settings: NAME -->`. */
export const SETTINGS_TABLES: Record<string, Record<string, SettingsTable>> = {
  'recipes.md': {
    general: { keys: /^\w+$/ },
    ingest: { keys: /^ingest\./ },
    label: { keys: /^label\.(?!w2ner\.)/ },
    pack: { keys: /^pack\./ },
    model: { keys: /^model\./ },
    train: { keys: /^train\./ },
    evaluate: { keys: /^evaluate\./, prefix: 'evaluate.' },
  },
  'formats.md': { ingest: { keys: /^ingest\./, prefix: 'ingest.' } },
  'labels.md': {
    w2ner: {
      keys: /^label\.w2ner\./,
      prefix: 'label.w2ner.',
      comparison: { heading: 'Paper', recipe: 'svt' },
    },
  },
  'edc.md': { edc: { recipe: 'edc', keys: /^(pack|model)\./ } },
  'svt-dst.md': {
    svt: {
      recipe: 'svt',
      keys: /^(pack|model)\./,
      comparison: { heading: '`svt-small`', recipe: 'svt-small' },
    },
  },
};

/** Formats a value as it is written in a YAML recipe. */
function formatValue(value: unknown): string {
  if (value === undefined) return 'unset';
  if (Array.isArray(value)) return `\`[${value.join(', ')}]\``;
  return `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}

function getValue(recipe: unknown, dottedKey: string): unknown {
  return dottedKey
    .split('.')
    .reduce((section, key) => (section as Record<string, unknown>)[key], recipe);
}

async function renderTable(table: SettingsTable): Promise<string> {
  const { recipe = 'quick', keys, prefix = '', comparison } = table;
  const { tracker } = await loadRecipe({ recipe });
  const compared = comparison && (await loadRecipe({ recipe: comparison.recipe }));
  const header = ['Setting', 'Default', ...(comparison ? [comparison.heading] : []), 'Description'];
  const rows = listSettings(tracker)
    .filter(({ key, isSection }) => !isSection && keys.test(key))
    .map(({ key, isRequired, defaultValue, description = '' }) => [
      `\`${key.slice(prefix.length)}\``,
      isRequired ? 'required' : formatValue(defaultValue),
      ...(compared ? [formatValue(getValue(compared, key))] : []),
      description.replaceAll('|', '\\|'),
    ]);
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

/** Returns a page of docs/ as it is on disk, and with its settings tables regenerated. */
export async function renderPage(
  fileName: string,
): Promise<{ path: string; current: string; generated: string }> {
  const path = join(ROOT, 'docs', fileName);
  const current = await readFile(path, 'utf8');
  let markdown = current;
  for (const [name, table] of Object.entries(SETTINGS_TABLES[fileName]!)) {
    const region = new RegExp(`(<!-- settings: ${name} -->).*?(<!-- /settings -->)`, 's');
    if (!region.test(markdown)) throw new Error(`${path} has no markers for the table "${name}"`);
    const rendered = await renderTable(table);
    markdown = markdown.replace(region, (_, start: string, end: string) =>
      [start, rendered, end].join('\n\n'),
    );
  }
  const generated = await format(markdown, { ...(await resolveConfig(path)), filepath: path });
  return { path, current, generated };
}
