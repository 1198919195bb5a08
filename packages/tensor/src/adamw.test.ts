import { expect, it, onTestFinished } from 'vitest';

import { adamWStep, stepFeeds } from './adamw.js';
import { openEager } from './eager.js';
import { ADAM, expectClose, toFloatTensor } from './numbers.fixture.js';
import { add, multiply, sum } from './ops/arithmetic.js';
import { compile, initialValues } from './session.js';
import { input } from './tensor.js';
import { filled, weight } from './variable.js';

/**
 * The gradient norm is far above `clipNorm` in step 1, below it in step 2, and slightly above it in
 * step 3.
 */
const STEPS = [
  { learningRate: 0.1, slopes: [30, -40, 5, 0.5] },
  { learningRate: 0.3, slopes: [0.1, 0.2, -0.1, 0.1] },
  { learningRate: 0.05, slopes: [-1, 0.5, 1, -0.2] },
];
const INITIAL_WEIGHT = 2;

const createFeeds = (index) => ({
  ...stepFeeds({ seed: 1, step: index + 1, learningRate: STEPS[index].learningRate }),
  matrixSlope: toFloatTensor([1, 2], STEPS[index].slopes.slice(0, 2)),
  vectorSlope: toFloatTensor([2], STEPS[index].slopes.slice(2)),
});

/** The loss is Σ slope · weight² / 2, so each gradient is slope · weight. */
function computeLoss(vectorOptions) {
  const createLossTerm = (name, shape, options) => {
    const createWeight = () => weight(name, shape, filled(INITIAL_WEIGHT), options);
    return sum(
      multiply(multiply(createWeight(), createWeight()), input(`${name}Slope`, 'float32', shape)),
    );
  };
  return multiply(
    add(createLossTerm('matrix', [1, 2]), createLossTerm('vector', [2], vectorOptions)),
    0.5,
  );
}

/** A reference implementation of AdamW from its paper, after global-norm gradient clipping. */
function* computeReferenceUpdate({ trainable = true, decays = false, epsilon = ADAM.epsilon }) {
  const { beta1, beta2, weightDecay, clipNorm } = ADAM;
  const [w, mean, square] = [INITIAL_WEIGHT, 0, 0].map((value) => Array(4).fill(value));
  for (const [index, { learningRate, slopes }] of STEPS.entries()) {
    const loss = slopes.reduce((total, slope, i) => total + (slope * w[i] ** 2) / 2, 0);
    const gradient = slopes.slice(0, trainable ? 4 : 2).map((slope, i) => slope * w[i]);
    const norm = Math.hypot(...gradient);
    gradient.forEach((unclipped, i) => {
      const g = unclipped * Math.min(1, clipNorm / norm);
      mean[i] = beta1 * mean[i] + (1 - beta1) * g;
      square[i] = beta2 * square[i] + (1 - beta2) * g * g;
      const denominator = Math.sqrt(square[i] / (1 - beta2 ** (index + 1))) + epsilon;
      const decay = i < 2 || decays ? weightDecay * w[i] : 0;
      w[i] -= learningRate * (mean[i] / (1 - beta1 ** (index + 1)) / denominator + decay);
    });
    yield { index, loss, norm, weights: toFloatTensor([4], w) };
  }
}

const concatWeights = ({ matrix, vector }) => toFloatTensor([4], [...matrix.data, ...vector.data]);
const CASES = [
  ['decays matrices and not vectors', {}],
  ['decays a vector with `decays: true`', { decays: true }],
  ['does not update a frozen weight', { trainable: false, decays: true }],
  ['adds epsilon after bias correction', { epsilon: 0.1 }],
];

it.each(CASES)('the compiled step clips gradients, and %s', async (_, options) => {
  const step = adamWStep(computeLoss(options), { ...ADAM, ...options });
  const session = await compile([step]);
  onTestFinished(session.close);
  session.write(initialValues(session.variables, 1));
  for (const expected of computeReferenceUpdate(options)) {
    const { loss, norm } = session.run(step, createFeeds(expected.index));
    expect(loss.data[0]).toBeCloseTo(expected.loss, 3);
    expect(norm.data[0]).toBeCloseTo(expected.norm, 3);
    expectClose(concatWeights(session.read('weights')), expected.weights, 1e-5);
  }
});

it.each(CASES)('the eager step clips gradients, and %s', async (_, options) => {
  const initialWeights = {
    matrix: toFloatTensor([1, 2], [INITIAL_WEIGHT, INITIAL_WEIGHT]),
    vector: toFloatTensor([2], [INITIAL_WEIGHT, INITIAL_WEIGHT]),
  };
  const eager = await openEager(computeLoss(options), initialWeights, { ...ADAM, ...options });
  onTestFinished(eager.close);
  for (const expected of computeReferenceUpdate(options)) {
    expect(eager.step(createFeeds(expected.index))).toBeCloseTo(expected.loss, 3);
    expectClose(concatWeights(eager.getWeights()), expected.weights, 1e-5);
  }
});

it.each([
  ['freezes a weight whose rate is 0', { rate: 0 }, 0],
  [
    'scales one weight’s rate and decay',
    { rate: 0.5, decay: 3 },
    0.5 * (1 + 3 * ADAM.weightDecay * INITIAL_WEIGHT),
  ],
])('tuning %s', async (_, factors, expectedStepCount) => {
  const step = adamWStep(computeLoss(), ADAM, (name) => (name === 'matrix' ? factors : undefined));
  const session = await compile([step]);
  onTestFinished(session.close);
  session.write(initialValues(session.variables, 1));
  session.run(step, createFeeds(0));
  const { matrix, vector } = session.read('weights');
  // The magnitude of Adam's first update equals the learning rate for any nonzero gradient.
  expect(matrix.data[0]).toBeCloseTo(INITIAL_WEIGHT - expectedStepCount * STEPS[0].learningRate, 4);
  expect(vector.data[0]).toBeCloseTo(INITIAL_WEIGHT - STEPS[0].learningRate, 4);
});
