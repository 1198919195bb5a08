import { expect, it } from 'vitest';

import { dropUngroundedValues } from './sensitive-values.js';

it('drops a sensitive value until it occurs in the text', () => {
  const createEntry = (slot, value) => ({ domain: 'a', slot, values: [value] });
  const state = [createEntry('who', 'Ilsa'), createEntry('size', 'large')];
  const turns = ['Ilse here, a big one', 'I mean ILSA'].map((text) => ({ speaker: 'user', text }));
  const rounds = turns.map(() => ({ state, confidence: 1 }));
  const slots = [{ ...state[0], sensitive: true }, state[1]];
  expect(dropUngroundedValues({ rounds }, { turns }, { slots }).rounds).toEqual([
    { state: [state[1]], confidence: 0 },
    { state, confidence: 1 },
  ]);
});
