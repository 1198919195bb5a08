import { rm } from 'node:fs/promises';

import { getRounds, stateToTree, stripGold } from '@slotflow/core';
import { feedsOf } from '@slotflow/pack';
import {
  adamWStep,
  compile,
  computeGradients,
  initialValues,
  openEager,
  stepFeeds,
} from '@slotflow/tensor';
import { afterAll, beforeEach, expect, it, onTestFinished } from 'vitest';

import { writeTinyBert } from '../bert/bert.fixture.js';
import { createSystemTurn, createUserTurn, FERRY_DIALOGS, prepareModel } from '../ferry.fixture.js';
import { networkOf } from '../model-spec.js';

const ADAM = { beta1: 0.9, beta2: 0.99, epsilon: 1e-12, weightDecay: 0.1, clipNorm: 1 };

async function openModel({ spec, labelTurns, packTurns }) {
  const network = networkOf(spec);
  const loss = network.loss(true);
  const step = adamWStep(loss, ADAM, network.tuning);
  const backward = Object.fromEntries(
    computeGradients(loss).map(({ variable, gradient }) => [variable.name, gradient]),
  );
  const losses = { training: loss, plain: network.loss(false) };
  const session = await compile([step, backward, losses, ...network.programs]);
  const initialWeights = initialValues(session.variables, 1, await network.loadPretrained(1));
  session.write(initialWeights);
  const createFeeds = async (turnLists, step, learningRate = 0.01) => {
    const [{ tensors }] = await packTurns(turnLists);
    return { ...feedsOf(tensors), ...stepFeeds({ seed: 1, step, learningRate }) };
  };
  const predictStates = async (turnLists) => {
    const unlabelledTurns = turnLists.map((turns) => stripGold({ turns }).turns);
    return network.decode(session, await labelTurns(unlabelledTurns));
  };
  return {
    program: network.programs[0],
    session,
    initialWeights,
    step,
    backward,
    losses,
    createFeeds,
    predict: predictStates,
  };
}

const {
  session,
  initialWeights,
  step,
  backward,
  losses,
  createFeeds,
  predict: predictStates,
} = await openModel(await prepareModel());
beforeEach(() => session.write(initialWeights));
afterAll(() => session.close());

const computeDistance = (a, b) =>
  Math.sqrt(a.data.reduce((sum, x, i) => sum + (x - (b?.data[i] ?? 0)) ** 2, 0));

it('matches eager tfjs on loss, gradients and weights over a sequence of different batches', async () => {
  const eager = await openEager(losses.training, initialWeights, ADAM);
  onTestFinished(eager.close);
  const batches = [FERRY_DIALOGS.slice(0, 1), FERRY_DIALOGS.slice(1), FERRY_DIALOGS];
  for (const [index, batch] of batches.entries()) {
    const batchFeeds = await createFeeds(batch, index + 1, 0.01 / (index + 1));
    const expected = eager.computeLossAndGradients(batchFeeds).gradients;
    const actual = session.run(backward, batchFeeds);
    expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
    for (const name of Object.keys(actual)) {
      expect(computeDistance(actual[name], expected[name]), name).toBeLessThan(
        1e-3 * computeDistance(actual[name]),
      );
    }
    expect(session.run(step, batchFeeds).loss.data[0]).toBeCloseTo(eager.step(batchFeeds), 3);
    const weights = eager.getWeights();
    for (const [name, weight] of Object.entries(session.read('weights'))) {
      expect(computeDistance(weight, weights[name]), name).toBeLessThan(
        0.01 * computeDistance(weight, initialWeights[name]),
      );
    }
  }
});

it('samples a new dropout mask for each training step, and applies none outside training', async () => {
  const first = session.run(losses, await createFeeds(FERRY_DIALOGS, 1));
  const second = session.run(losses, await createFeeds(FERRY_DIALOGS, 2));
  expect(second.training).not.toEqual(first.training);
  expect(second.plain).toEqual(first.plain);
});

async function expectOverfit(model) {
  for (let n = 1; n <= 150; n++)
    model.session.run(model.step, await model.createFeeds(FERRY_DIALOGS, n, 0.02));
  const predictions = await model.predict(FERRY_DIALOGS);
  FERRY_DIALOGS.forEach((turns, index) => {
    const toLowerCaseTree = (state) => JSON.parse(JSON.stringify(stateToTree(state)).toLowerCase());
    getRounds({ turns }).forEach(({ state }, round) => {
      if (state)
        expect(toLowerCaseTree(predictions[index].rounds[round].state)).toEqual(
          toLowerCaseTree(state),
        );
    });
  });
  return predictions;
}

it('overfits its training dialogs, and reports the source span of a copied value', async () => {
  const [, { rounds }] = await expectOverfit({
    session,
    step,
    createFeeds,
    predict: predictStates,
  });
  const { confidence, source } = rounds[1].evidence.find(({ slot }) => slot === 'port');
  expect(source).toEqual({ utterance: 0, start: 11, end: 19 });
  expect(confidence).toBeGreaterThanOrEqual(rounds[1].confidence);
  expect(rounds[1].confidence).toBeGreaterThan(0.5);
});

it('learns with the gate, and then queries fewer slots', async () => {
  const prepared = await prepareModel(FERRY_DIALOGS, { gate: true });
  const gated = await openModel(prepared);
  onTestFinished(gated.session.close);
  await expectOverfit(gated);
  const { pairs } = gated.session.run(
    gated.program,
    await gated.createFeeds(FERRY_DIALOGS.slice(0, 1), 1),
  );
  const { slots } = prepared.spec.ontology;
  expect([...pairs.data].map((pair) => slots[pair % slots.length].domain)).toEqual(
    Array(4).fill('ferry'),
  );
});

it('learns with a pretrained encoder, and leaves its frozen weights unchanged', async () => {
  const backbone = await writeTinyBert();
  onTestFinished(() => rm(backbone, { recursive: true }));
  const model = await openModel(await prepareModel(FERRY_DIALOGS, { backbone }));
  onTestFinished(model.session.close);
  await expectOverfit(model);
  const weights = model.session.read('weights');
  const hasChanged = (name) => computeDistance(weights[name], model.initialWeights[name]) > 0;
  const names = ['bert.tokens', 'slot.text', 'bert.1.self.query.weight'];
  expect(names.map(hasChanged)).toEqual([false, false, true]);
  expect(computeDistance(weights['slot.text'])).toBeGreaterThan(1);
});

it.each([
  ['no span target', [[createUserTurn('Whenever', { ferry: { day: 'dontcare' } })]]],
  [
    'only empty utterances',
    [[createUserTurn('', {}), createSystemTurn(''), createUserTurn('', {})]],
  ],
  ['a single token', [[createUserTurn('', {})]]],
  ['no target at all', [[createUserTurn('Hello')]]],
])('stays finite on a batch with %s', async (_, batch) => {
  const { loss, norm } = session.run(step, await createFeeds(batch, 1));
  expect(loss.data[0] + norm.data[0]).toBeLessThan(Infinity);
  const weights = Object.values(session.read('weights'));
  expect(weights.every(({ data }) => data.every(Number.isFinite))).toBe(true);
});

it('predicts one round per user utterance, in the order of the dialogs', async () => {
  const dialogs = [
    FERRY_DIALOGS[1],
    [],
    [createSystemTurn('Anyone?')],
    [createUserTurn(''), createUserTurn('')],
    FERRY_DIALOGS[0],
  ];
  const counts = (await predictStates(dialogs)).map(({ id, rounds }) => `${id}:${rounds.length}`);
  expect(counts).toEqual(['0:3', '1:0', '2:0', '3:2', '4:2']);
  expect(await predictStates([[createSystemTurn('Anyone?')]])).toMatchObject([{ rounds: [] }]);
});

it('propagates a value across many windows, with one slot and no listed value', async () => {
  const state = { ferry: { port: 'Gull Rock' } };
  const turns = [
    createUserTurn('To Gull Rock', state),
    ...Array(6).fill(createUserTurn('and one more thing', state)),
  ];
  const prepared = await prepareModel([turns], { windowTokens: 16 });
  expect(prepared.spec.packing.listed).toEqual([['dontcare']]);
  const small = await openModel(prepared);
  onTestFinished(small.session.close);
  for (let n = 1; n <= 80; n++)
    small.session.run(small.step, await small.createFeeds([turns], n, 0.03));
  const [{ rounds }] = await small.predict([turns]);
  expect(rounds.map((round) => stateToTree(round.state))).toEqual(Array(7).fill(state));
});
