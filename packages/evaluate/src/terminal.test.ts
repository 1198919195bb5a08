import { expect, it } from 'vitest';

import { createFerryState, createGold, createPredictions } from './dialogs.fixture.js';
import { compare, formatComparison, formatMetrics, score } from './index.js';

const oslo = createFerryState({ to: 'Oslo' });

it('starts with the JGA and its protocol, and reports missing predictions', async () => {
  const metrics = await score(
    createGold({ a: [oslo, oslo, undefined] }),
    createPredictions({ a: [oslo] }),
    { protocol: 'edc' },
  );
  const text = formatMetrics(metrics);
  expect(text).toMatch(/^JGA 50\.00 \(edc\): 1 of 2 rounds, 95% interval 1\.\d\d to 98\.\d\d\n/);
  expect(text).toContain('Counted as wrong: 1 round with no prediction.');
  expect(text).toContain('Not scored: 1 unlabelled round.');
});

it('prints the difference, the significance and the changed rounds of a comparison', async () => {
  const gold = { a: [oslo, oslo, oslo, oslo] };
  const comparison = await compare(
    createGold(gold),
    createPredictions({ a: [{}, {}, oslo, {}] }),
    createPredictions(gold),
  );
  const text = formatComparison(comparison);
  expect(text).toContain('B - A: +75.00 JGA (strict)');
  expect(text).toContain('could be chance (p = 1.000');
  expect(text).toMatch(/^a +1-2,4 +-$/m);
});

it('writes control characters in ids, slots and names as escapes', async () => {
  const name = 'x\u001b[2J\u009b\r\u202ey';
  const dialogs = { [name]: [{ [name]: { [name]: 'v' } }] };
  const comparison = await compare(
    createGold(dialogs),
    createPredictions({ [name]: [{}] }),
    createPredictions(dialogs),
  );
  const errorMessage = await score(createGold(dialogs), createPredictions({ b: [] })).catch(
    ({ message }) => message,
  );
  for (const text of [
    formatMetrics(comparison.a),
    formatComparison(comparison, [name, name]),
    errorMessage,
  ]) {
    expect(text).toContain('x\\u001b[2J\\u009b');
    expect(text).toMatch(/^[ -~\n]+$/);
  }
});
