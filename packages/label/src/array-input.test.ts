import { dialogTable } from '@slotflow/core';
import { expect, it } from 'vitest';

import { collectRows, createDialogs, createUserTurn } from './dialogs.fixture.js';
import { fitOntology, labelDialogs, labelledTable, substituteValues } from './index.js';

it('fits, labels and substitutes a plain array as it does a stream', async () => {
  const dialogs = createDialogs(
    ...['Oslo', 'Kiel', 'Riga'].map((port) => [
      createUserTurn(`A ferry to ${port}`, { 'ferry.to': port }),
    ]),
  );
  const runStages = async (input) => {
    const ontology = await fitOntology(input, { open: { 'ferry.to': true } });
    const labelled = await collectRows(labelledTable, labelDialogs(input, { ontology }));
    const substituted = await collectRows(
      dialogTable,
      substituteValues(input, { ontology, seed: 1, chance: 1 }),
    );
    return { ontology, labelled, substituted };
  };
  const result = await runStages(dialogs);
  expect(result.labelled.map(({ turns }) => turns[0].mentions.length)).toEqual([1, 1, 1]);
  expect(result).toEqual(await runStages(dialogTable.batches(dialogs)));
});
