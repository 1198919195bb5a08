import { join } from 'node:path';

import { dialogTable, writeArrowFile, writeJsonFile } from '@slotflow/core';
import { fitOntology, labelDialogs } from '@slotflow/label';
import { fitPacking } from '@slotflow/pack';

import { createScriptCommand, getReferenceScriptPath } from '../measure.js';
import { createSelfTimedSide, type Row } from '../row.js';
import { readShuffledTrain } from '../sample.js';

/** A multiple of the length-sorted pool size, for any process count. */
const DIALOGS = 4096;
/** Each dialog must fit in one window, because the peer does not implement windowing. */
const SINGLE_WINDOW_SETTINGS = { windowTokens: 1024 };

export const packEpoch: Row = {
  work: 'Label, tokenise and pack an epoch',
  peer: '`datasets.map`, fast tokenizer',
  runs: 5,
  packages: ['datasets', 'tokenizers'],
  async prepare({ data, directory, python }) {
    const dialogs = dialogTable.batches((await readShuffledTrain(data)).slice(0, DIALOGS));
    const ontology = await fitOntology(dialogs);
    const packing = await fitPacking(
      labelDialogs(dialogs, { ontology }),
      ontology,
      SINGLE_WINDOW_SETTINGS,
    );
    await writeArrowFile(join(directory, 'dialogs.arrow'), dialogTable, dialogs);
    await writeJsonFile(join(directory, 'ontology.json'), ontology);
    await writeJsonFile(join(directory, 'packing.json'), packing);
    return {
      ours: createSelfTimedSide(
        createScriptCommand(new URL('pack-ours.ts', import.meta.url), directory),
      ),
      peer: createSelfTimedSide([python, getReferenceScriptPath('pack_datasets.py'), directory]),
    };
  },
};
