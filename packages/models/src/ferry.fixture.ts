/** Sample dialogs about ferries, and a tiny model spec fitted to them. */
import { dialogTable, stateTreeSchema } from '@slotflow/core';
import { fitOntology, labelDialogs, labelledTable } from '@slotflow/label';
import { packedTable } from '@slotflow/pack';

import { onepass } from './onepass/onepass.js';

export const createUserTurn = (text, tree?) => ({
  speaker: 'user',
  text,
  state: tree && stateTreeSchema.parse(tree),
});
export const createSystemTurn = (text) => ({ speaker: 'system', text });

export const FERRY_DIALOGS = [
  [
    createUserTurn('A ferry to Gull Rock', { ferry: { port: 'Gull Rock' } }),
    createSystemTurn('Which day suits you?'),
    createUserTurn('Monday', { ferry: { port: 'Gull Rock', day: 'monday' } }),
  ],
  [
    createSystemTurn('We sail to Seal Bay on Friday.'),
    createUserTurn('Book that', { ferry: { port: 'Seal Bay', day: 'friday' } }),
    createSystemTurn('And a cabin?'),
    createUserTurn('Yes, but any day will do', {
      ferry: { port: 'Seal Bay', day: 'dontcare' },
      cabin: { wanted: 'yes' },
    }),
    createUserTurn('Thanks'),
  ],
  [
    createUserTurn('Hello', {}),
    createUserTurn('Friday, no cabin', { ferry: { day: 'friday' }, cabin: { wanted: 'no' } }),
  ],
];

const createBatches = (turnLists) =>
  dialogTable.batches(turnLists.map((turns, id) => ({ id: `${id}`, split: 'train', turns })));

/**
 * Fits a spec to `train`, and returns it with functions that label and pack dialogs for its
 * network.
 */
export async function prepareModel(train = FERRY_DIALOGS, packSettings = {}) {
  const ontology = await fitOntology(createBatches(train));
  const createLabelledSource = (turnLists) => labelDialogs(createBatches(turnLists), { ontology });
  const settings = onepass.packSchema.parse({ batchTokens: 500, ...packSettings });
  const packing = await onepass.fit(createLabelledSource(train), ontology, settings);
  const model = {
    width: 8,
    heads: 2,
    feedForward: 16,
    encoderLayers: 2,
    queryLayers: 1,
    dropout: 0.2,
  };
  return {
    spec: { tracker: 'onepass', ontology, packing, model },
    labelTurns: (turnLists) => Array.fromAsync(labelledTable.rows(createLabelledSource(turnLists))),
    packTurns: (turnLists) =>
      Array.fromAsync(
        packedTable.rows(onepass.pack(createLabelledSource(turnLists), { ontology, packing })),
      ),
  };
}
