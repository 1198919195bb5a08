import { dialogTable } from '@slotflow/core';
import { loadTracker } from '@slotflow/track';
import { afterAll, expect, it } from 'vitest';

import { createOrderDialogs, spec, trainDialogs } from './orders.fixture.js';
import { train } from './train.js';

const options = {
  spec: {
    ...spec,
    packing: { ...spec.packing, batchTokens: 200 },
    model: { ...spec.model, width: 32, feedForward: 32, dropout: 0 },
  },
  dev: dialogTable.batches(createOrderDialogs('dev', 4)),
};
const { model, keptStep, steps } = await train(trainDialogs, {
  ...options,
  settings: { epochs: 40, learningRate: 0.01, devChecks: 4 },
});
const tracker = await loadTracker(model);
afterAll(() => tracker.close());

it('learns that stalling changes nothing, which no train dialog shows', async () => {
  const conversation = tracker.open();
  await conversation.add('user', 'I want a green rug');
  await conversation.add('system', 'What shape?');
  const { state } = await conversation.add('user', 'let me think about it');
  expect(state).toEqual({ rug: { colour: 'green' } });
});

it('selects late weights, and stores a calibration but no text of the corpus profile', () => {
  expect(keptStep).toBeGreaterThan(0.65 * steps);
  expect(model.spec.packing.calibration.slope).not.toBe(1);
  expect(JSON.stringify(model.spec)).not.toContain('What shape?');
});

it('finds an order in the middle of 800 words, with its offsets in the whole utterance', async () => {
  const filler = 'Hmm, sorry, let me think about it. '.repeat(60);
  const text = `${filler}So, I want a blue rug. ${filler}`;
  const { state, confidence, evidence } = await tracker.open().add('user', text);
  expect(state).toEqual({ rug: { colour: 'blue' } });
  expect(confidence).toBeLessThan(1);
  expect(evidence.rug.colour.source).toMatchObject({ utterance: 0, start: text.indexOf('blue') });
});
