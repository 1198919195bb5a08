import { expect, it } from 'vitest';

import { measureCoverage } from './coverage.js';
import { createDialog, labelTestDialogs, ontology, packing } from './dialogs.fixture.js';

it('counts reachable values and complete states by split', async () => {
  const turns = [
    ['east', { area: 'east' }],
    ['anywhere', { area: 'dontcare' }],
    ['that one', { area: 'dontcare', name: 'tin cup' }],
    ['hm'],
    ['yes, Tin Cup', { area: 'dontcare', name: 'tin cup' }],
    ['blue', { area: 'dontcare', name: 'tin cup', colour: 'blue' }],
  ];
  const coverage = await measureCoverage(labelTestDialogs([createDialog(turns, 'd', 'dev')]), {
    ontology,
    packing,
  });
  expect(coverage.dev).toEqual({
    values: 4,
    copied: 1,
    listed: 2,
    reachable: 2,
    reachableRounds: 3,
  });
  expect(coverage.train.values).toBe(0);
});
