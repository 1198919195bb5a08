import { createScriptCommand, getReferenceScriptPath } from '../measure.js';
import { createSelfTimedSide, type Row, runFlopCount } from '../row.js';
import { readShuffledTrain } from '../sample.js';
import { writeJob } from './accurate-job.js';

const DIALOGS = Number(process.env.ACCURATE_DIALOGS ?? 200);

export const accurateEpoch: Row = {
  work: `\`accurate\` epoch, ${DIALOGS} dialogs`,
  peer: 'PyTorch, re-reading the history',
  runs: 2,
  packages: ['torch', 'transformers'],
  async prepare({ data, directory, python }) {
    const train = await readShuffledTrain(data);
    await writeJob(directory, train, train.slice(0, DIALOGS));
    const ours = createScriptCommand(new URL('accurate-ours.ts', import.meta.url), directory);
    return {
      ours: createSelfTimedSide(ours),
      peer: createSelfTimedSide([python, getReferenceScriptPath('reread_epoch.py'), directory]),
      matmulFlops: await runFlopCount(ours),
    };
  },
};
