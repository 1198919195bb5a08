import { rm } from 'node:fs/promises';

import { dialogTable } from '@slotflow/core';
import { labelDialogs } from '@slotflow/label';
import { initialValues, variablesOf } from '@slotflow/tensor';
import { expect, it, onTestFinished } from 'vitest';

import { writeTinyBert } from './bert/bert.fixture.js';
import { edc } from './edc/edc.js';
import { createUserTurn, FERRY_DIALOGS, prepareModel } from './ferry.fixture.js';
import { networkOf } from './model-spec.js';
import { svt } from './svt/svt.js';
import { getRecipeSettings, prepareWarmStart } from './warm-start.js';

const createRandomWeights = (spec, seed) =>
  initialValues(variablesOf(networkOf(spec).programs), seed);
const createModel = (spec) => ({ spec, weights: createRandomWeights(spec, 1) });

const newDialogs = [
  [
    createUserTurn('A bike on Sunday or Friday', {
      bike: { size: 'big' },
      ferry: { day: 'friday' },
    }),
  ],
];
const PACK_SETTINGS = { minWordDialogs: 1, minValueDialogs: 1 };
const baseModel = createModel((await prepareModel(FERRY_DIALOGS, PACK_SETTINGS)).spec);
const newSpec = (await prepareModel(newDialogs, PACK_SETTINGS)).spec;

it('copies shared weights and embedding rows by name, and keeps words absent from the new data', () => {
  const { spec, transferWeights } = prepareWarmStart(baseModel, newSpec);
  const initialModel = { spec, weights: createRandomWeights(spec, 2) };
  const warmModel = { spec, weights: transferWeights(initialModel.weights) };
  const getRow = (model, table, pattern) => {
    const names = networkOf(model.spec).getRowNames()[table];
    const index = names.findIndex((name) => pattern.test(name));
    expect(index).toBeGreaterThanOrEqual(0);
    return model.weights[table].data.slice(8 * index, 8 * index + 8);
  };
  for (const shared of [
    ['word', /^friday/],
    ['word', /^cabin/],
    ['slot', /day/],
    ['listed', /friday/],
  ])
    expect(getRow(warmModel, ...shared)).toEqual(getRow(baseModel, ...shared));
  for (const added of [
    ['word', /^bike/],
    ['slot', /size/],
    ['listed', /big/],
  ])
    expect(getRow(warmModel, ...added)).toEqual(getRow(initialModel, ...added));
  const tables = networkOf(spec).getRowNames();
  for (const name of Object.keys(initialModel.weights).filter((weightName) => !tables[weightName]))
    expect(warmModel.weights[name]).toBe(baseModel.weights[name]);
});

it.each([
  [{ model: { ...newSpec.model, heads: 1 } }, 'has 2 for model.heads'],
  [{ model: { ...newSpec.model, width: 16 } }, 'has different sizes'],
  [{ packing: { ...newSpec.packing, subwords: {} } }, 'different pack.backbone'],
  [{ tracker: 'edc' }, 'tracker onepass'],
])('rejects an incompatible base model: %#', (change, cause) => {
  expect(() => {
    const { spec, transferWeights } = prepareWarmStart(baseModel, { ...newSpec, ...change });
    transferWeights(createRandomWeights(spec, 2));
  }).toThrow(cause);
});

it('reuses the base model’s byte pairs for edc, so that every weight is copied', async () => {
  async function fitSpec(turnLists, { ontology }, pack) {
    const rows = turnLists.map((turns, id) => ({ id: `${id}`, split: 'train', turns }));
    const labelled = labelDialogs(dialogTable.batches(rows), { ontology });
    return {
      tracker: 'edc',
      ontology,
      packing: await edc.fit(labelled, ontology, edc.packSchema.parse(pack)),
    };
  }
  const first = createModel(
    await fitSpec(FERRY_DIALOGS, baseModel.spec, {
      backbone: { width: 8, heads: 2, feedForward: 8 },
    }),
  );
  const second = await fitSpec(newDialogs, newSpec, getRecipeSettings(first.spec).pack);
  expect(second.packing.bytePairs).not.toEqual(first.spec.packing.bytePairs);
  const { spec, transferWeights } = prepareWarmStart(first, second);
  expect(spec.packing.bytePairs).toEqual(first.spec.packing.bytePairs);
  expect(transferWeights(createRandomWeights(spec, 2))).toEqual(first.weights);
});

it('copies the embeddings of shared candidates for svt, and rejects an oracle', async () => {
  const backbone = await writeTinyBert({ layers: 1 });
  onTestFinished(() => rm(backbone, { recursive: true }));
  const fitSpec = async ({ ontology }, pack) => ({
    tracker: 'svt',
    ontology,
    packing: await svt.fit(undefined, ontology, svt.packSchema.parse(pack)),
  });
  const first = createModel(await fitSpec(baseModel.spec, { backbone }));
  const { spec, transferWeights } = prepareWarmStart(
    first,
    await fitSpec(newSpec, getRecipeSettings(first.spec).pack),
  );
  const getRowOffset = (modelSpec) =>
    16 * networkOf(modelSpec).getRowNames().values.indexOf('friday');
  first.weights.values.data[getRowOffset(first.spec)] = 7;
  expect(getRowOffset(spec)).not.toBe(getRowOffset(first.spec));
  expect(transferWeights(createRandomWeights(spec, 2)).values.data[getRowOffset(spec)]).toBe(7);
  const oracle = { spec: await fitSpec(baseModel.spec, { backbone, oracle: true }) };
  expect(() => prepareWarmStart(oracle, spec)).toThrow('oracle');
});
