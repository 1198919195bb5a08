import { expect, it, onTestFinished } from 'vitest';

import { adamWStep, stepFeeds } from './adamw.js';
import { ADAM, createNoise, toFloatTensor } from './numbers.fixture.js';
import { exp, sum } from './ops/arithmetic.js';
import { matMul } from './ops/matrix.js';
import { segmentLogSumExp } from './ops/segments.js';
import { concat } from './ops/shape.js';
import { compile, initialValues, variablesOf } from './session.js';
import { ANY, input, vector } from './tensor.js';
import { uniformInitializer, weight } from './variable.js';

const createOutput = () =>
  matMul(input('x', 'float32', [ANY, 2]), weight('w', [2, 1], uniformInitializer(1)));
const forward = { y: createOutput() };
const step = adamWStep(sum(exp(createOutput())), ADAM);
const createFeeds = (rowCount) => ({
  x: createNoise([rowCount, 2], rowCount),
  ...stepFeeds({ seed: 1, step: rowCount, learningRate: 0.1 }),
});

async function openSession(programs = [forward, step]) {
  const session = await compile(programs);
  onTestFinished(session.close);
  session.write(initialValues(session.variables, 1));
  return session;
}

it('runs one graph on any row count, including 0', async () => {
  const session = await openSession([forward]);
  session.write({ w: toFloatTensor([2, 1], [1, 10]) });
  const runForward = (rows, values) =>
    session.run(forward, { x: toFloatTensor([rows, 2], values) }).y;
  expect(runForward(2, [1, 2, 3, 4])).toEqual(toFloatTensor([2, 1], [21, 43]));
  expect(runForward(0, [])).toEqual(toFloatTensor([0, 1], []));
});

it('shares weights between its programs, and not with another session or the caller', async () => {
  const [session, otherSession] = [await openSession(), await openSession()];
  const initialWeights = initialValues(session.variables, 1);
  session.write(initialWeights);
  const snapshot = session.read(session.variables);
  const before = session.run(forward, createFeeds(2));
  session.run(step, createFeeds(1));
  expect(session.run(forward, createFeeds(2))).not.toEqual(before);
  expect(otherSession.run(forward, createFeeds(2))).toEqual(before);
  expect(initialWeights).toEqual(initialValues(session.variables, 1));
  expect(snapshot).toEqual(initialWeights);
});

it('resumes in another session from the variables that it read', async () => {
  const [session, otherSession] = [await openSession(), await openSession()];
  session.run(step, createFeeds(1));
  otherSession.write(session.read(session.variables));
  for (const target of [session, otherSession]) target.run(step, createFeeds(2));
  expect(otherSession.read(session.variables)).toEqual(session.read(session.variables));
  expect(Object.keys(session.read('weights'))).toEqual(['w']);
});

it('throws on a missing input, a shape mismatch or an uncompiled program, and remains usable', async () => {
  const session = await openSession([forward]);
  expect(() => session.run(forward, {})).toThrow('"x"');
  expect(() => session.write({ w: createNoise([1, 2]) })).toThrow('"w" of shape [2,1]');
  expect(() => session.run(step, createFeeds(1))).toThrow('not compiled');
  expect(() => session.run(forward, { x: createNoise([2, 3]) })).toThrow();
  expect(session.run(forward, createFeeds(3)).y.shape).toEqual([3, 1]);
});

it('sums probabilities by segment without overflow or underflow', async () => {
  const logits = vector(Float32Array.of(500, 500, -500, -1e9));
  const program = { y: segmentLogSumExp(logits, vector([0, 0, 1, 1]), 2) };
  const { data } = (await openSession([program])).run(program, {}).y;
  expect([...data]).toEqual([expect.closeTo(500 + Math.LN2, 3), -500]);
});

it('concatenates a single tensor', async () => {
  const program = { y: concat([exp(vector(Float32Array.of(0, 0)))], 0) };
  expect((await openSession([program])).run(program, {}).y).toEqual(toFloatTensor([2], [1, 1]));
});

it('initializes each weight from only the seed and its name', () => {
  const variables = variablesOf([
    { a: weight('a', [3], uniformInitializer(1)), b: weight('b', [3], uniformInitializer(1)) },
  ]);
  const { a, b } = initialValues(variables, 1);
  expect(a).not.toEqual(b);
  expect(initialValues(variables.slice(1), 1).b).toEqual(b);
  expect(initialValues(variables, 2).b).not.toEqual(b);
});

it('rejects runs after disposal, and ignores a second close', async () => {
  const program = { x: input('x', 'float32', [1]) };
  const session = await compile([program]);
  session[Symbol.dispose]();
  session.close();
  await expect(session.runAsync(program, {})).rejects.toThrow('The session is closed');
});
