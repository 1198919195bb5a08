import { expect, it } from 'vitest';

import { LeastConfident } from './least-confident.js';

it('retains the dialogs with the lowest minimum round confidence', () => {
  const leastConfident = new LeastConfident(2);
  const dialogs = [[0.9], [1, 0.3, 0.8], [], [0.6], [0.7], [0.99], [0.3], [0.5, 0.4]];
  dialogs.forEach((confidences, id) =>
    leastConfident.add({ id, rounds: confidences.map((confidence) => ({ confidence })) }),
  );
  expect(leastConfident.getDialogs()).toEqual([
    { id: 1, round: 2, confidence: 0.3 },
    { id: 6, round: 1, confidence: 0.3 },
  ]);
});
