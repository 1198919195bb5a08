import { rm } from 'node:fs/promises';

import { createRandom } from '@slotflow/core';
import { feedsOf } from '@slotflow/pack';
import {
  compile,
  computeGradients,
  openEager,
  stepFeeds,
  uniformInitializer,
} from '@slotflow/tensor';
import { afterAll, expect, it, onTestFinished } from 'vitest';

import { writeTinyBert } from '../bert/bert.fixture.js';
import {
  createSentenceTensors,
  getDistanceBucket,
  NEIGHBOUR_OFFSETS,
} from '../decoding/w2ner/inputs.js';
import { createWindowReader } from '../decoding/w2ner/windows.js';
import { computeGridLogits } from './network.js';
import { prepareTaggerTraining } from './training.js';

const encoder = await writeTinyBert({ width: 8, layers: 1, positions: 34 });
afterAll(() => rm(encoder, { recursive: true }));

const ontology = { types: ['port'], slots: [], words: [] };
const sizes = { lstmWidth: 3, embeddingWidth: 2, channels: 3, hiddenWidth: 4, biaffineWidth: 2 };
const training = await prepareTaggerTraining(ontology, { encoder, windowWords: 8, ...sizes });
const SPECIAL_TOKENS = { open: 2, close: 3 };

/** Randomizes every weight, because a zero weight could mask an error. */
async function openSession(program) {
  const session = await compile([program]);
  onTestFinished(session.close);
  const createRandomWeights = ({ name, shape }) =>
    uniformInitializer(0.4)(shape[0] * (shape[1] ?? 1), createRandom(name));
  session.write(
    Object.fromEntries(
      session.variables.map((v) => [v.name, { shape: v.shape, data: createRandomWeights(v) }]),
    ),
  );
  return session;
}

it('buckets distances by their logarithm, on each side', () => {
  const distances = [0, 1, 2, 3, 4, 7, 8, 255, 256, 999, -1, -3, -4, -999];
  expect(distances.map(getDistanceBucket)).toEqual([19, 1, 2, 2, 3, 3, 4, 8, 9, 9, 10, 11, 12, 18]);
});

it('lists each cell’s neighbours at each dilation, within its grid', () => {
  const sentences = [[[5]], Array(4).fill([5])];
  const { data } = feedsOf(createSentenceTensors(sentences, SPECIAL_TOKENS)).cellNeighbour;
  const getNeighbours = (cell, layer) =>
    NEIGHBOUR_OFFSETS.map((_, tap) => data[(8 * layer + tap) * 17 + cell]).filter(
      (index) => index < 17,
    );
  expect(getNeighbours(0, 0)).toEqual([]);
  // Cell 1 is the top left corner of the 4 × 4 grid, and cell 6 is its diagonal neighbour.
  expect([0, 1, 2].map((layer) => getNeighbours(1, layer))).toEqual([
    [2, 5, 6],
    [3, 9, 11],
    [4, 13, 16],
  ]);
  expect(getNeighbours(6, 0)).toEqual([1, 2, 3, 5, 7, 9, 10, 11]);
});

it('computes the same grid for a sentence alone and batched with longer and shorter sentences', async () => {
  const program = { logits: computeGridLogits(training.spec, false) };
  const session = await openSession(program);
  const computeLogits = (...sentences) =>
    session.run(program, feedsOf(createSentenceTensors(sentences, SPECIAL_TOKENS))).logits.data;
  const sentence = [[5, 6], [7], [8, 9, 10]];
  const batchedLogits = computeLogits([[11]], sentence, [[4], [5], [6], [7, 7], [12]]).subarray(
    3,
    30,
  );
  expect([...batchedLogits]).toEqual(
    [...computeLogits(sentence)].map((value) => expect.closeTo(value, 4)),
  );
  expect(new Set(batchedLogits).size).toBe(27);
});

it('draws every dropout mask from a different seed', async () => {
  const settings = {
    ...training.spec.settings,
    wordDropout: 0.1,
    channelDropout: 0.1,
    outputDropout: 0.1,
  };
  const nodes = new Set([computeGridLogits({ ...training.spec, settings }, true)]);
  for (const { inputs } of nodes) for (const node of inputs) nodes.add(node);
  const randomNodes = [...nodes].filter(({ op }) => op === 'StatelessRandomUniform');
  const program = Object.fromEntries(
    randomNodes.map(({ inputs: [, seed] }, index) => [index, seed]),
  );
  using session = await compile([program]);
  const seeds = session.run(program, stepFeeds({ seed: 1, step: 1, learningRate: 0 }));
  expect(randomNodes.length).toBeGreaterThan(5);
  expect(new Set(Object.values(seeds).map(({ data }) => data.join())).size).toBe(
    randomNodes.length,
  );
});

it('computes the same gradients as eager tfjs, with dropout enabled', async () => {
  const loss = training.loss(true);
  const program = Object.fromEntries(
    computeGradients(loss).map((entry) => [entry.variable.name, entry.gradient]),
  );
  const session = await openSession(program);
  const eager = await openEager(loss, session.read('weights'), { beta1: 0.9, beta2: 0.9 });
  onTestFinished(eager.close);
  const texts = [
    { dialog: 'a', text: 'to seal bay now', mentions: [{ start: 3, end: 11, type: 'port' }] },
    { dialog: 'b', text: 'no', mentions: [] },
  ];
  const [{ tensors }] = training.pack(texts, createRandom(1));
  const feeds = { ...feedsOf(tensors), ...stepFeeds({ seed: 1, step: 1, learningRate: 0 }) };
  const [actual, expected] = [
    session.run(program, feeds),
    eager.computeLossAndGradients(feeds).gradients,
  ];
  expect(Object.keys(program)).toHaveLength(session.variables.length);
  for (const name of Object.keys(program))
    expect([...actual[name].data], name).toEqual(
      [...expected[name].data].map((g) => expect.closeTo(g, 4)),
    );
});

it.each([0, 1, 8, 9, 12, 13, 100])(
  'assigns each of %i long words to exactly one window within the length limits',
  (count) => {
    const reader = createWindowReader(training.spec);
    const text = 'abcdefghijk '.repeat(count);
    const windows = reader.splitWindows(text);
    const coveredStarts = windows.flatMap(({ words, from, to }) =>
      words.map(({ start }) => start).filter((start) => start >= from && start < to),
    );
    expect(coveredStarts).toEqual(Array.from({ length: count }, (_, index) => 12 * index));
    for (const window of windows) {
      expect(window.words.length).toBeLessThanOrEqual(8);
      expect(reader.encodeSentence(text, window).flat().length).toBeLessThanOrEqual(32);
    }
  },
);
