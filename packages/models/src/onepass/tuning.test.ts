import { expect, it } from 'vitest';

import { onepassSettingsSchema } from './settings.js';
import { createTuning } from './tuning.js';

const createTestTuning = (batchTokens, overrides = {}) =>
  createTuning({ packing: { batchTokens }, settings: onepassSettingsSchema.parse(overrides) });

it('uses Muon for large batches, or if muonRate is set', () => {
  const matrix = 'query.0.feedForward.in.weight';
  expect(createTestTuning(700)(matrix)).toBeUndefined();
  expect(createTestTuning(1800)(matrix)).toEqual({ muon: true, rate: 2 });
  expect(createTestTuning(700, { muonRate: 3 })(matrix)).toEqual({ muon: true, rate: 3 });
  expect(createTestTuning(1800, { muonRate: 0 })(matrix)).toBeUndefined();
});

it.each(['word', 'convolution.bias', 'keepOrNone.weight', 'bert.2.feedForward.in.weight'])(
  'trains %s with Adam',
  (name) => {
    expect(createTestTuning(1800)(name)?.muon).toBeUndefined();
  },
);
