import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { FORMAT_VERSION } from '@slotflow/core';
import { readModel } from '@slotflow/models';
import { describe, expect, it } from 'vitest';

import { computeLosses, findEntities } from './stored-formats.fixture.js';
import { createTestUser } from './user.fixture.js';

const STORED = fileURLToPath(new URL('../stored', import.meta.url));
const VERSIONS = Array.from({ length: FORMAT_VERSION }, (_, index) => `v${index + 1}`);

function createUserWithStoredFiles(version) {
  const user = createTestUser();
  cpSync(join(STORED, version), user.getPath('.'), { recursive: true });
  return user;
}

const parseRecords = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Returns a copy of `expected` in which each number matches within 0.0005. */
const addTolerance = (expected) =>
  JSON.parse(JSON.stringify(expected), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 3) : value,
  );

describe.each(VERSIONS)('format %s', (version) => {
  const resolvePath = (...names) => join(STORED, version, ...names);
  const readJson = (...names) => JSON.parse(readFileSync(resolvePath(...names), 'utf8'));

  it('opens every dialog of the corpus', async () => {
    const user = createUserWithStoredFiles(version);
    const { stdout } = await user.expectSuccess('export corpus');
    expect(parseRecords(stdout)).toEqual(parseRecords(user.readFile('dialogs.jsonl')));
  });

  describe.each(Object.entries(readJson('expected.json')))('%s', (model, expected) => {
    it('reproduces the predictions and confidences of the release', async () => {
      const user = createUserWithStoredFiles(version);
      await user.expectSuccess(
        `predict --model ${model} --data ${expected.data} --confidence --out actual.jsonl`,
      );
      expect(parseRecords(user.readFile('actual.jsonl'))).toEqual(
        addTolerance(parseRecords(user.readFile(`${model}.jsonl`))),
      );
    });

    it('reproduces the losses of the release', async () => {
      const losses = await computeLosses(resolvePath(model), resolvePath(expected.data));
      expect(losses).toEqual(addTolerance(expected.losses));
    });

    // zod strips unknown keys, so a key that is renamed in a schema would be lost with no error.
    it('keeps every key of its JSON files when they are parsed', async () => {
      const { spec, tagger } = await readModel(resolvePath(model));
      const { ontology, packing, ...config } = spec;
      const formatVersion = Number(version.slice(1));
      const parsedFiles = {
        'config.json': { formatVersion, ...config },
        'ontology.json': ontology,
        'tokenizer.json': packing,
        'tagger.json': { formatVersion, ...tagger?.spec },
      };
      for (const file of readdirSync(resolvePath(model)).filter((name) => name.endsWith('.json')))
        expect(parsedFiles[file], file).toMatchObject(readJson(model, file));
    });

    if (expected.entities) {
      it('finds the W2NER entities and confidences of the release', async () => {
        const entities = await findEntities(resolvePath(model), Object.keys(expected.entities));
        expect(entities).toEqual(addTolerance(Object.values(expected.entities)));
      });
    }
  });
});

it.each([
  ['corpus/manifest.json', 'export corpus'],
  ['onepass/config.json', 'predict --model onepass --data corpus --out today.jsonl'],
])('rejects a newer format version in %s, and names the file', async (file, command) => {
  const user = createUserWithStoredFiles(VERSIONS.at(-1));
  user.writeFile(file, { ...user.readJson(file), formatVersion: FORMAT_VERSION + 1 });
  const message = await user.expectInputError(command);
  expect(message).toContain(file);
  expect(message).toContain(`format version ${FORMAT_VERSION + 1}`);
  expect(message).toContain('Upgrade Slotflow');
});
