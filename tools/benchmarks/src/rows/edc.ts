import { join } from 'node:path';

import { createScriptCommand, getReferenceScriptPath } from '../measure.js';
import { createSelfTimedSide, type Row, runFlopCount } from '../row.js';

const DIALOGS = process.env.EDC_DIALOGS ?? '16';

export const edcEpoch: Row = {
  work: `EDC epoch, ${DIALOGS} dialogs`,
  peer: "The paper's layout in PyTorch",
  // Runs once, because the peer takes minutes per run.
  runs: 1,
  packages: ['torch', 'transformers'],
  async prepare({ data, directory, python }) {
    const corpus = join(data, 'multiwoz-2.1-tsv');
    const ours = createScriptCommand(new URL('edc-ours.ts', import.meta.url), corpus, DIALOGS);
    return {
      ours: createSelfTimedSide(ours),
      peer: createSelfTimedSide([python, getReferenceScriptPath('edc_epoch.py'), directory]),
      matmulFlops: await runFlopCount([...ours, directory]),
    };
  },
};
