import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';

import { createRandom } from '@slotflow/core';
import { networkOf } from '@slotflow/models';
import { uniformInitializer, variablesOf } from '@slotflow/tensor';
import { onTestFinished } from 'vitest';

const sizes = ['small', 'large'];

const spec = {
  tracker: 'onepass',
  ontology: {
    types: ['size'],
    slots: [
      { domain: 'tea', slot: 'size', type: 'size', open: false, values: sizes.map((v) => [v, 2]) },
    ],
    words: [],
  },
  packing: { vocabulary: sizes, listed: [sizes], spanTokens: 3, batchTokens: 99, windowTokens: 16 },
  model: { width: 8, heads: 2, feedForward: 8, encoderLayers: 1, queryLayers: 1 },
};

/** An untrained model with random weights, whose predictions depend on the input text. */
export const untrainedModel = {
  spec,
  weights: Object.fromEntries(
    variablesOf(networkOf(spec).programs).map(({ name, shape: [rows, columns], shape }) => [
      name,
      { shape, data: uniformInitializer(1)(rows * (columns ?? 1), createRandom(name)) },
    ]),
  ),
};

export function createEmptyDirectory() {
  const path = mkdtempSync(`${tmpdir()}/slotflow-track-`);
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}
