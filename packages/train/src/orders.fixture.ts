import { createRandom, dialogTable } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { onepass } from '@slotflow/models';

const COLOURS = ['red', 'green', 'blue'];
const SHAPES = ['round', 'square'];

/** Creates dialogs that order a rug. The callback maps the mentioned colour to its label. */
export function createOrderDialogs(split, count, toColourLabel = (colour) => colour) {
  return Array.from({ length: count }, (_, index) => {
    const random = createRandom(split, index);
    const [colour, shape] = [random.pick(COLOURS), random.pick(SHAPES)];
    const first = { domain: 'rug', slot: 'colour', values: [toColourLabel(colour)] };
    const second = { domain: 'rug', slot: 'shape', values: [shape] };
    const turns = [
      { speaker: 'user', text: `${random.pick(['A', 'I want a'])} ${colour} rug`, state: [first] },
      { speaker: 'system', text: 'What shape?' },
      { speaker: 'user', text: `Make it ${shape}`, state: [first, second] },
    ];
    return { id: `${split}${index}`, split, turns };
  });
}

export const trainDialogs = dialogTable.batches(createOrderDialogs('train', 24));

const ontology = await fitOntology(trainDialogs);
const sizes = onepass.packSchema.parse({ batchTokens: 60 });

export const spec = {
  tracker: 'onepass',
  ontology,
  packing: await onepass.fit(labelDialogs(trainDialogs, { ontology }), ontology, sizes),
  model: { width: 8, heads: 2, feedForward: 8, encoderLayers: 0, queryLayers: 1 },
};
