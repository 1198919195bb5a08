import { getRounds } from '@slotflow/core';

import { createScriptCommand, getReferenceScriptPath } from '../measure.js';
import { createSelfTimedSide, type Row } from '../row.js';
import { readShuffledTrain } from '../sample.js';
import { writeJob } from './accurate-job.js';

const DIALOGS = Number(process.env.LIVE_DIALOGS ?? 50);
const ROUND = 10;

export const liveUtterance: Row = {
  work: `Live utterance at round ${ROUND}`,
  peer: 'ONNX Runtime, re-reading the history',
  runs: 3,
  packages: ['onnxruntime', 'tokenizers'],
  async prepare({ data, directory, python }) {
    const train = await readShuffledTrain(data);
    const dialogs = train
      .filter((dialog) => getRounds(dialog).length >= ROUND)
      .slice(0, DIALOGS)
      .map((dialog) => ({
        ...dialog,
        turns: dialog.turns.slice(0, dialog.turns.indexOf(getRounds(dialog)[ROUND - 1]!) + 1),
      }));
    await writeJob(directory, train, dialogs);
    return {
      ours: createSelfTimedSide(
        createScriptCommand(new URL('live-ours.ts', import.meta.url), directory),
      ),
      peer: createSelfTimedSide([python, getReferenceScriptPath('reread_live.py'), directory]),
    };
  },
};
