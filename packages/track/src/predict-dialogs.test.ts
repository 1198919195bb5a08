import { setImmediate } from 'node:timers/promises';

import { createSource, dialogTable, InputError, predictionTable } from '@slotflow/core';
import { MODEL_FILES, saveModel } from '@slotflow/models';
import { scalar } from '@slotflow/tensor';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';

import { createEmptyDirectory, untrainedModel } from './model.fixture.js';
import { loadModel } from './model.js';
import { predictDialogs } from './predict-dialogs.js';

const model = await loadModel(untrainedModel);
afterAll(() => model.session.close());

const createOrderTurn = (text) => ({
  speaker: 'user',
  text,
  state: [{ domain: 'tea', slot: 'size', values: ['secret'] }],
  acts: [{ domain: 'tea', intent: 'secret', slot: 'size', value: 'secret' }],
  spans: [{ domain: 'tea', slot: 'secret', start: 0, end: 0 }],
});
const texts = ['A small tea', '', 'No, make it large', '一杯茶', 'small after all', 'with milk'];
const dialogs = [5, 0, 6, 1, 3].map((count, index) => ({
  id: `d${index}`,
  split: 'test',
  turns: [
    { ...createOrderTurn('Hello'), speaker: 'system', state: undefined },
    ...texts.slice(0, count).map(createOrderTurn),
  ],
}));

const collectPredictions = (loadedModel, size?) =>
  Array.fromAsync(
    predictionTable.rows(predictDialogs(dialogTable.batches(dialogs, size), loadedModel)),
  );

/** Returns the dialogs that are passed to `network.decode`. */
async function captureNetworkInputs(spec) {
  const decode = vi.fn(model.network.decode);
  using loaded = await loadModel({ ...untrainedModel, spec });
  await collectPredictions({
    ...loaded,
    network: { ...model.network, decode },
    session: model.session,
  });
  return decode.mock.calls.flatMap(([, inputs]) => inputs);
}

it('returns each dialog’s id, split and per-round states for any batch size', async () => {
  const predictions = await collectPredictions(model);
  expect(predictions.map(({ id, split, rounds }) => [id, split, rounds.length])).toEqual(
    dialogs.map(({ id, turns }) => [id, 'test', turns.length - 1]),
  );
  expect(new Set(predictions[2].rounds.map((round) => JSON.stringify(round))).size).toBeGreaterThan(
    1,
  );
  expect(await collectPredictions(model, 1)).toEqual(predictions);
});

it('predicts a prefix of the states for a prefix of the dialog', async () => {
  const predictions = await collectPredictions(model);
  for (const { rounds } of predictions) {
    expect(rounds).toEqual(predictions[2].rounds.slice(0, rounds.length));
  }
});

it('passes no gold state, act or span to the network', async () => {
  const networkInputs = await captureNetworkInputs(model.spec);
  expect(networkInputs).toHaveLength(dialogs.length);
  expect(JSON.stringify(networkInputs)).not.toMatch(/secret|"(state|acts|spans)"/);
});

it('tags mentions with the model’s training label settings', async () => {
  const getMentions = async (label) =>
    (await captureNetworkInputs({ ...model.spec, label }))[0].turns[1].mentions;
  expect(await getMentions({})).toMatchObject([{ value: 'small' }]);
  expect(await getMentions({ tagger: 'none' })).toEqual([]);
});

it('predicts one batch at a time, on demand, until it is aborted', async () => {
  const createBatch = vi.fn(() => dialogTable.toBatch(dialogs));
  const source = createSource(function* () {
    for (let remaining = 20; remaining > 0; remaining--) yield createBatch();
  });
  const controller = new AbortController();
  const predictions = predictDialogs(source, model).open({ signal: controller.signal });
  const iterator = predictions[Symbol.asyncIterator]();
  await iterator.next();
  await setImmediate();
  controller.abort();
  await expect(iterator.next()).rejects.toThrow('aborted');
  expect(createBatch).toHaveBeenCalledTimes(1);
});

it('predicts the same from a saved directory as from memory', async () => {
  const directory = createEmptyDirectory();
  await saveModel(directory, untrainedModel);
  const loaded = await loadModel(directory);
  onTestFinished(loaded.session.close);
  expect(await collectPredictions(loaded)).toEqual(await collectPredictions(model));
});

it('rejects a directory whose weights belong to another model', async () => {
  const directory = createEmptyDirectory();
  const spec = { ...untrainedModel.spec, model: { ...untrainedModel.spec.model, width: 16 } };
  await saveModel(directory, { ...untrainedModel, spec });
  const loading = loadModel(directory);
  await expect(loading).rejects.toThrow(InputError);
  await expect(loading).rejects.toThrow(MODEL_FILES.weights);
});

it('accepts a network whose decode is synchronous and calls session.run', async () => {
  const program = { value: scalar(7) };
  using loaded = await loadModel(untrainedModel, { programs: () => [program] });
  const decodeSynchronously = (session, inputs) => {
    const values = [`${session.run(program, {}).value.data[0]}`];
    const rounds = [{ state: [{ domain: 'tea', slot: 'size', values }] }];
    return inputs.map(({ id, split }) => ({ id, split, rounds }));
  };
  const [first] = await collectPredictions({ ...loaded, network: { decode: decodeSynchronously } });
  expect(first.rounds[0].state[0].values).toEqual(['7']);
});

it('returns the same predictions for an array as for a stream', async () => {
  const predictions = predictionTable.rows(predictDialogs(dialogs, model));
  expect(await Array.fromAsync(predictions)).toEqual(await collectPredictions(model));
});
