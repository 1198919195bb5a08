import { dialogTable } from '@slotflow/core';

import { fitOntology } from './fit-ontology.js';

/** Creates a user utterance. `slots` is `{'domain.slot': value or alternatives}`. */
export function createUserTurn(text, slots = {}) {
  const state = Object.entries(slots).map(([label, value]) => {
    const [domain, slot] = label.split('.');
    return { domain, slot, values: [value].flat() };
  });
  return { speaker: 'user', text, state };
}

export const createSystemTurn = (text) => ({ speaker: 'system', text });

/** Creates one train dialog for each list in `turnLists`. */
export const createDialogs = (...turnLists) =>
  turnLists.map((turns, index) => ({ id: `d${index}`, split: 'train', turns }));

/** Fits an ontology on one dialog per value of `{'domain.slot': values}`. */
export function fitTestOntology(valuesBySlot, settings) {
  const turns = Object.entries(valuesBySlot).flatMap(([label, values]) =>
    values.map((value) => [createUserTurn(`please make it ${value} then`, { [label]: value })]),
  );
  return fitOntology(dialogTable.batches(createDialogs(...turns)), settings);
}

export const collectRows = async (table, batches) =>
  (await Array.fromAsync(batches)).flatMap(table.toRows);
