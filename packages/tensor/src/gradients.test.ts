import { afterAll, describe, expect, it } from 'vitest';

import { openEager } from './eager.js';
import { computeGradients } from './gradients.js';
import * as t from './index.js';
import { ADAM, createNoise, expectClose, toFloatTensor } from './numbers.fixture.js';
import { getElementCount } from './tensor.js';

/** The values of the symbolic dimensions `n` and `m`, for two runs of the same graph. */
const RUNS = [
  { n: 3, m: 4 },
  { n: 1, m: 2 },
];

const toPositive = (x) => t.add(t.multiply(x, x), 0.5);
const indexMatrix = t.constant({ shape: [2, 2], data: Int32Array.of(1, 0, 1, 1) });
const createPairSegments = (x) => t.floorDivide(t.range(t.size(x, 0)), 2);
const countPairSegments = (x) => t.add(t.reduceMax(createPairSegments(x)), 1);
const createMatMul = (transposeA, transposeB) => (a, b) =>
  t.matMul(a, b, { transposeA, transposeB });
const createCausalMask = (q, k) => {
  const [row, column] = [q, k].map((x) => t.range(t.size(x, -2)));
  return t.multiply(t.where(t.expand(row, 1), '<', t.expand(column, 0)), -1e9);
};

/** Each op with the shapes of its operands. A letter denotes a dynamic dimension. */
const CASES = [
  ...['add', 'subtract', 'multiply', 'divide'].flatMap((name) =>
    ['n,3 n,3', 'n,1 1,m', '2,n,3 3', ' n,2', 'm,1,2 n,1'].map((shapes) => [name, shapes, t[name]]),
  ),
  ['add of three', 'n,2 2 n,1', t.add],
  ['one operand used twice', 'n,2', (x) => t.divide(t.multiply(x, x), t.exp(x))],
  ['exp', 'n,2', t.exp],
  ['log', 'n,2', (x) => t.log(toPositive(x))],
  ['relu', 'n,m', t.relu],
  ['sigmoid', 'n,m', t.sigmoid],
  ['softplus', 'n,m', t.softplus],
  ['sqrt', 'n,2', (x) => t.sqrt(toPositive(x))],
  ['gelu', 'n,m', t.gelu],
  ['sum', 'n,2', (x) => t.sum(x)],
  ['sum over some axes', 'n,2,m', (x) => t.sum(x, [0, 2])],
  ['rowSum', 'n,m', t.rowSum],
  ['matMul', 'n,m m,2', createMatMul(false, false)],
  ['matMul of Aᵀ', 'm,n m,2', createMatMul(true, false)],
  ['matMul of Bᵀ', 'n,m 2,m', createMatMul(false, true)],
  ['matMul of Aᵀ and Bᵀ', 'm,n 2,m', createMatMul(true, true)],
  ['batched matMul', 'n,2,m n,m,3', createMatMul(false, false)],
  ['batched matMul of Aᵀ and Bᵀ', '2,n,m,2 2,n,3,m', createMatMul(true, true)],
  ['addBias', 'n,3 3', t.addBias],
  ['addBias to a batch of matrices', 'n,m,3 3', t.addBias],
  ['rmsNorm', 'n,2,3', (x) => t.rmsNorm(x)],
  ['rmsNorm of a dynamic width', 'n,m', (x) => t.rmsNorm(x)],
  ['standardize', 'n,3', (x) => t.standardize(x, 1e-2)],
  ['logSoftmax', 'n,m', t.logSoftmax],
  [
    'segmentLogSumExp',
    'm',
    (x) => t.segmentLogSumExp(x, createPairSegments(x), countPairSegments(x)),
  ],
  ['segmentMax', 'm,3', (x) => t.segmentMax(x, createPairSegments(x), countPairSegments(x))],
  ['lstm', 'm,n,3 5,8 8', t.lstm],
  ['attention', '2,n,3 2,m,3 2,m,2', t.attention],
  [
    'masked attention',
    '2,2,n,3 2,2,m,3 2,2,m,2',
    (q, k, v) => t.attention(q, k, v, createCausalMask(q, k)),
  ],
  [
    'attention with dropout',
    '2,n,3 2,m,3 2,m,2',
    (q, k, v) => t.attention(q, k, v, undefined, t.createDropout(0.3)),
  ],
  ['attention with a trained bias', '2,2,n,3 2,2,m,3 2,2,m,2 2,1,n,m', t.attention],
  ['self-attention', 'n,m,2', (x) => t.attention(x, x, x)],
  ['reshape', 'n,2,m', (x) => t.reshape(x, [t.ANY, 2])],
  ['expand', 'n,m', (x) => t.expand(x, 1)],
  ['transpose', 'n,2,m', (x) => t.transpose(x, [1, 2, 0])],
  ['gather of repeated rows', 'm,3', (x) => t.gather(x, indexMatrix)],
  ['gather from a vector', 'm', (x) => t.gather(x, createPairSegments(x))],
  [
    'segmentSum',
    'm,3',
    (x) => t.segmentSum(x, createPairSegments(x), t.add(countPairSegments(x), 1)),
  ],
  ['segmentSum by a matrix of segments', '2,2,3', (x) => t.segmentSum(x, indexMatrix, 2)],
  ['concat of rows', 'n,2 1,2 m,2', (...parts) => t.concat(parts, 0)],
  ['concat of columns', 'n,2 n,m n,3', (...parts) => t.concat(parts, 1)],
  ['dropout', 'n,m', t.createDropout(0.3)],
];

/**
 * An operand is `weight[index] + input`, so it has dynamic dimensions and a gradient for each
 * element.
 */
const MAX_ENTRIES = 96;

const tracedCases = CASES.map(([name, shapes, op]) => {
  const operands = shapes.split(' ').map((text, operandIndex) => {
    const axes = text.split(',').filter(Boolean);
    const dynamicShape = axes.map((axis) => Number(axis) || t.ANY);
    const table = t.weight(`w${operandIndex}`, [MAX_ENTRIES], t.filled(0));
    const indices = t.input(`at${operandIndex} ${text}`, 'int32', dynamicShape);
    const offset = t.input(`x${operandIndex} ${text}`, 'float32', dynamicShape);
    return { axes, indices, offset, tensor: t.add(t.gather(table, indices), offset) };
  });
  const y = op(...operands.map(({ tensor }) => tensor));
  // Non-uniform weights, because an unweighted sum would not detect a permuted gradient.
  const flat = t.reshape(y, [t.ANY]);
  const lossWeights = t.native('Cos', [t.cast(t.range(t.size(flat, 0)), 'float32')]);
  const loss = t.sum(t.multiply(flat, lossWeights));
  const backward = computeGradients(loss).map(({ variable, gradient }) => [
    variable.name,
    gradient,
  ]);
  const program = { y, loss, ...Object.fromEntries(backward) };
  return { title: `${name} [${shapes}]`, operands, program };
});

const session = await t.compile(tracedCases.map(({ program }) => program));
const zeros = t.initialValues(session.variables, 1);
session.write(zeros);
afterAll(() => session.close());

function createFeeds(operands, run) {
  const feeds = { ...t.stepFeeds({ seed: 1, step: run.n, learningRate: 0 }) };
  for (const { axes, indices, offset } of operands) {
    const shape = axes.map((axis) => run[axis] ?? Number(axis));
    feeds[indices.feed] = { shape, data: Int32Array.from(Array(getElementCount(shape)).keys()) };
    feeds[offset.feed] = createNoise(shape, offset.feed, run.n);
  }
  return feeds;
}

describe.each(tracedCases.map((testCase) => [testCase.title, testCase]))(
  '%s',
  (_, { operands, program }) => {
    it('matches the value and the gradients of eager tfjs', async () => {
      const eager = await openEager(program.loss, zeros, ADAM);
      try {
        for (const run of RUNS) {
          const feeds = createFeeds(operands, run);
          const [actual, expected] = [
            session.run(program, feeds),
            eager.computeLossAndGradients(feeds),
          ];
          expect(actual.loss.data[0]).toBeCloseTo(expected.loss, 4);
          const shape = actual.y.shape.map((size, axis) =>
            program.y.shape[axis] < 0 ? t.ANY : size,
          );
          expect(program.y.shape).toEqual(shape);
          operands.forEach((_, i) => expectClose(actual[`w${i}`], expected.gradients[`w${i}`]));
        }
      } finally {
        eager.close();
      }
    });

    it('matches the finite-difference gradients', () => {
      const feeds = createFeeds(operands, RUNS[0]);
      const actual = session.run(program, feeds);
      operands.forEach(({ offset: { feed } }, operandIndex) => {
        const { shape, data } = feeds[feed];
        const computePerturbedLoss = (elementIndex, delta) =>
          session.run(program, {
            ...feeds,
            [feed]: toFloatTensor(shape, data.with(elementIndex, data[elementIndex] + delta)),
          });
        const slopes = data.map(
          (_, elementIndex) =>
            (computePerturbedLoss(elementIndex, 0.01).loss.data[0] -
              computePerturbedLoss(elementIndex, -0.01).loss.data[0]) /
            0.02,
        );
        const gradient = actual[`w${operandIndex}`].data.subarray(0, data.length);
        expectClose(toFloatTensor(shape, gradient), toFloatTensor(shape, slopes), 5e-3);
      });
    });
  },
);

it('rejects shapes that do not broadcast', () => {
  const w = t.weight('w', [2, 2], t.filled(0));
  expect(() => t.add(w, t.input('x', 'float32', [t.ANY, 3]))).toThrow('broadcast');
});
