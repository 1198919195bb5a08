import { expect, it, onTestFinished } from 'vitest';

import { adamWStep, stepFeeds } from './adamw.js';
import { ADAM, toFloatTensor } from './numbers.fixture.js';
import { multiply, sum } from './ops/arithmetic.js';
import { compile, initialValues } from './session.js';
import { input } from './tensor.js';
import { filled, weight } from './variable.js';

/** Returns each step's update for these gradients, as a fraction of a typical Adam update. */
async function computeUpdates(shape, gradients) {
  const loss = sum(multiply(weight('matrix', shape, filled(0)), input('slope', 'float32', shape)));
  const settings = { ...ADAM, weightDecay: 0, clipNorm: 1e3 };
  const step = adamWStep(loss, settings, () => ({ muon: true, rate: 2 }));
  const session = await compile([step]);
  onTestFinished(session.close);
  session.write(initialValues(session.variables, 1));
  return gradients.map((gradient, index) => {
    const before = session.read('weights').matrix.data;
    const feeds = stepFeeds({ seed: 1, step: index + 1, learningRate: 0.1 });
    session.run(step, { ...feeds, slope: toFloatTensor(shape, gradient) });
    const after = session.read('weights').matrix.data;
    return [...before].map((previous, i) => (previous - after[i]) / (2 * 0.1 * 0.2 * Math.sqrt(3)));
  });
}

/**
 * Rounds values of magnitude near 1: five Newton-Schulz steps map a singular value to about 0.7 to
 * 1.2.
 */
const roundMagnitudes = (values) =>
  values.map((x) => (Math.abs(x) > 0.65 ? Math.round(x) : Math.abs(x)));

it.each([
  ['wide', [2, 3], [50, 0, 0, 0, 0, -1], [1, 0, 0, 0, 0, -1]],
  ['tall', [3, 2], [0, 50, 0, 0, -1, 0], [0, 1, 0, 0, -1, 0]],
])(
  'updates a %s matrix equally along small and large singular directions',
  async (_, shape, gradient, expected) => {
    expect((await computeUpdates(shape, [gradient])).map(roundMagnitudes)).toEqual([expected]);
  },
);

it('applies no update for a zero gradient, and later updates by momentum', async () => {
  const [zeroGradient, unitGradient] = [Array(6).fill(0), [1, 0, 0, 0, 0, 0]];
  const opposingGradient = [-0.1, 0, 0, 0, 0, 0];
  expect(
    (await computeUpdates([2, 3], [zeroGradient, unitGradient, opposingGradient])).map(
      roundMagnitudes,
    ),
  ).toEqual([zeroGradient, unitGradient, unitGradient]);
});
