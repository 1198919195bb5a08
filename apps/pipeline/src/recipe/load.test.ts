import { writeFileSync } from 'node:fs';

import { expect, it } from 'vitest';

import { createTestUser } from '../user.fixture.js';
import { loadRecipe } from './load.js';

function writeRecipeFile(content) {
  const user = createTestUser();
  writeFileSync(user.getPath('recipe.yaml'), content);
  return user.getPath('recipe.yaml');
}

it('applies the base, the file, --set and the flags in that order', async () => {
  const user = createTestUser();
  user.writeFile('base/base.yaml', 'seed: 4\ntrain: {epochs: 3, warmup: 0.2, devChecks: 2}');
  user.writeFile('child.yaml', 'extends: base/base.yaml\ntrain: {warmup: 0.3, devChecks: 4}');
  const set = ['train.devChecks=5', 'seed=6', 'ingest.domains=[bus]'];
  expect(
    await loadRecipe({ recipe: user.getPath('child.yaml'), set, seed: 7, domains: ['cab'] }),
  ).toMatchObject({
    seed: 7,
    train: { epochs: 3, warmup: 0.3, devChecks: 5 },
    ingest: { domains: ['cab'] },
  });
});

it('resolves a gold name case-insensitively to a public corpus, unless the path exists next to the recipe', async () => {
  const user = createTestUser();
  user.writeFile('local/woz/test.json', []);
  const evaluate = ['woz', 'SGD'].map((gold) => ({ name: gold, split: 'test', gold }));
  user.writeFile('local/recipe.json', { evaluate });
  const recipe = await loadRecipe({ recipe: user.getPath('local/recipe.json') });
  expect(recipe.evaluate.map(({ gold }) => gold)).toEqual([user.getPath('local/woz'), 'SGD']);
});

it('parses the remainder of a --set key as one name for a record-valued setting', async () => {
  const { label } = await loadRecipe({
    set: ['label.open.hotel.name=true', 'label.open.a.__proto__=false'],
  });
  expect(label.open).toEqual({ 'hotel.name': true, 'a.__proto__': false });
});

it.each([
  ['JSON', '{"train": {"epochs": 3}}'],
  ['a byte order mark and CRLF', '\ufefftrain:\r\n  epochs: 3\r\n'],
  ['a dotted key', 'train.epochs: 3'],
  ['empty sections', 'extends:\nmodel:\ntrain:\n  epochs: 3'],
])('reads a recipe with %s', async (_, content) => {
  expect(await loadRecipe({ recipe: writeRecipeFile(content) })).toEqual(
    await loadRecipe({ set: ['train.epochs=3'] }),
  );
});

it.each([
  ['train: {epoch: 3}', 'train.epochs'],
  ['train: {learning_rate: 0.1}', 'train.learningRate'],
  ['epochs: 3', 'train.epochs'],
  ['train: {width: 64}', 'model.width'],
  ['Trian: {epochs: 3}', 'train'],
  ['extend: quick', 'extends'],
  ['evaluate: [{name: a, split: dev, protocl: edc}]', 'evaluate.protocol'],
])('suggests the closest key for `%s`', async (content, suggestion) => {
  const recipe = writeRecipeFile(content);
  await expect(loadRecipe({ recipe })).rejects.toMatchObject({
    problem: { file: recipe, remedy: `Did you mean "${suggestion}"?` },
  });
});

it.each([
  [
    'an unknown key with no close match',
    'train: {colour: red}',
    'The settings there are train.epochs',
  ],
  ['a __proto__ key', '__proto__: {seed: 2}', '"__proto__" is not a recipe setting'],
  [
    'a value of the wrong type',
    'train: {epochs: many}',
    'train.epochs: expected "auto" or "few" or number',
  ],
  ['a repeated key', 'seed: 1\nseed: 2', 'at line 2'],
  ['an empty file', '', 'the recipe is empty'],
  ['a setting left blank', 'train:\n  warmup:', 'train.warmup: Invalid input'],
  ['a list', '- seed', 'a mapping of settings'],
  ['an extends cycle', 'extends: recipe.yaml', 'extends itself'],
  ['a missing base', 'extends: slow', 'slow: no such recipe'],
  ['another encoding', Buffer.from('ingest: {dontcare: [égal]}', 'latin1'), 'not UTF-8'],
])('rejects %s', async (_, content, message) => {
  await expect(loadRecipe({ recipe: writeRecipeFile(content) })).rejects.toThrow(message);
});

it.each(['train.epochs', 'train.epochs=', '=3'])('rejects --set %s', async (text) => {
  await expect(loadRecipe({ set: [text] })).rejects.toThrow('it is not KEY=VALUE');
});
