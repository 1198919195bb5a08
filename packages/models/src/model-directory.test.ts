import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { FORMAT_VERSION, InputError } from '@slotflow/core';
import { initialValues, variablesOf, writeSafetensors } from '@slotflow/tensor';
import { beforeEach, describe, expect, it } from 'vitest';

import { prepareModel } from './ferry.fixture.js';
import { MODEL_FILES, readModel, saveModel } from './model-directory.js';
import { networkOf } from './model-spec.js';

const spec = { ...(await prepareModel()).spec, label: { sampling: false } };
const weights = initialValues(variablesOf(networkOf(spec).programs), 1);

let directory;
beforeEach(async () => {
  directory = await fs.mkdtemp(join(tmpdir(), 'slotflow-model-'));
  await saveModel(directory, { spec, weights });
  return () => fs.rm(directory, { recursive: true });
});

async function editJson(name, transform) {
  const file = join(directory, name);
  await fs.writeFile(file, JSON.stringify(transform(JSON.parse(await fs.readFile(file, 'utf8')))));
}

async function expectReadError(...parts) {
  const error = await readModel(directory).then(
    () => 'no error',
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  for (const part of parts) expect(error.message).toContain(part);
}

it('round-trips the spec and the weights', async () => {
  const loaded = await readModel(directory);
  expect(loaded.spec).toMatchObject(spec);
  expect(loaded.weights).toEqual(weights);
});

it('writes out every default, so that later defaults cannot change the model', async () => {
  const config = JSON.parse(await fs.readFile(join(directory, MODEL_FILES.config), 'utf8'));
  const { model, label } = (await readModel(directory)).spec;
  expect(config).toEqual({ formatVersion: FORMAT_VERSION, tracker: 'onepass', label, model });
});

describe.each(Object.values(MODEL_FILES))('%s', (name) => {
  it('is named in the error when it is missing', async () => {
    await fs.rm(join(directory, name));
    await expectReadError(name, 'no such file');
  });

  it('is named in the error when it is truncated', async () => {
    await fs.truncate(join(directory, name), 40);
    await expectReadError(name);
  });
});

it.each([
  ['a newer format', { formatVersion: FORMAT_VERSION + 1, tracker: 'later' }, 'Upgrade'],
  ['an unknown tracker', { tracker: 'constructor' }, 'onepass'],
  ['a width that the heads do not divide', { model: { width: 10, heads: 4 } }, 'width'],
])('rejects %s', async (_, change, expected) => {
  await editJson(MODEL_FILES.config, (config) => ({ ...config, ...change }));
  await expectReadError(MODEL_FILES.config, expected);
});

describe('weight validation', () => {
  const getPath = () => join(directory, MODEL_FILES.weights);
  async function editData(change) {
    const bytes = await fs.readFile(getPath());
    change(bytes.subarray(8 + bytes.readUInt32LE(0)));
    await fs.writeFile(getPath(), bytes);
  }

  it.each([
    ['zeroed data', (data) => data.fill(0)],
    ['one flipped bit', (data) => (data[400] ^= 1)],
  ])('rejects %s by checksum', async (_, change) => {
    await editData(change);
    await expectReadError(MODEL_FILES.weights, 'checksum');
  });

  it.each([NaN, -Infinity])('rejects %d although the checksum matches', async (value) => {
    const changed = structuredClone(weights);
    Object.values(changed)[0].data[0] = value;
    await saveModel(directory, { spec, weights: changed });
    await expectReadError(MODEL_FILES.weights, 'non-finite');
  });

  it('opens a file without a checksum', async () => {
    await writeSafetensors(getPath(), weights);
    expect((await readModel(directory)).weights).toEqual(weights);
  });

  it.each([
    ['all zeros', (data) => data.fill(0), 'is zero'],
    ['a zeroed second half', (data) => data.fill(0, data.length >> 1), 'is zero'],
    ['NaN', (data) => data.writeFloatLE(NaN), 'non-finite'],
  ])('rejects %s in a file without a checksum', async (_, change, expected) => {
    await writeSafetensors(getPath(), weights);
    await editData(change);
    await expectReadError(MODEL_FILES.weights, expected);
  });
});
