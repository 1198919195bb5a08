import { Ajv } from 'ajv';
import { expect, it } from 'vitest';

import { BUILT_IN_RECIPES } from './built-in.js';
import { createRecipeJsonSchema } from './json-schema.js';
import { loadRecipe } from './load.js';

const schema = createRecipeJsonSchema();
const isValid = new Ajv({ strictTypes: false }).compile(schema);

it.each([...BUILT_IN_RECIPES])('accepts %s, as written and resolved', async (name, written) => {
  for (const recipe of [written, { extends: name }, await loadRecipe({ recipe: name })]) {
    expect(isValid(recipe), JSON.stringify(isValid.errors)).toBe(true);
  }
});

it.each([
  { $schema: './recipe.schema.json' },
  { 'train.epochs': 5, label: null, model: null },
  { extends: 'edc', pack: { context: 'sce' } },
  { extends: 'edc', tracker: 'onepass', model: { width: 64 } },
  { extends: './of-any-tracker.yaml', pack: { context: 'sce' } },
])('accepts %j', (recipe) => {
  expect(isValid(recipe)).toBe(true);
});

it.each([
  { trian: {} },
  { train: { epoch: 5 } },
  { train: { epochs: 0 } },
  { pack: { context: 'sce' } },
  { extends: 'edc', model: { width: 64 } },
  { tracker: 'svt', model: { width: 64 } },
  { evaluate: [{ name: 'dev', split: 'dev', protocol: 'lenient' }] },
])('rejects %j', (recipe) => {
  expect(isValid(recipe)).toBe(false);
});

it("includes each setting's default and its tracker's description", () => {
  const { train, evaluate } = schema.properties;
  expect(train.properties.warmup).toMatchObject({
    default: 0.06,
    description: expect.stringContaining('fraction of training steps'),
  });
  expect(evaluate.items.properties.protocol.description).toBe('Selects the scoring protocol.');
  const [onepass, edc] = schema.allOf.map(({ then }) => then.properties.model.properties.dropout);
  expect(onepass.description).toContain('dropout rate');
  expect(edc.description).toContain('residuals');
});
