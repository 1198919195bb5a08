import { join } from 'node:path';

import { createSlotflowCommand, getReferenceScriptPath, measureCommand } from '../measure.js';
import type { Row } from '../row.js';

export const score: Row = {
  work: 'Score 7,372 rounds',
  peer: 'A plain Python count',
  runs: 15,
  packages: [],
  async prepare({ data, python }) {
    const gold = join(data, 'multiwoz-2.4/test-states.json.gz');
    const predictions = join(data, 'predictions/icl-nn10.json.gz');
    return {
      async ours() {
        const run = await measureCommand(
          createSlotflowCommand('score', '--gold', gold, '--pred', predictions, '--json'),
        );
        const { correct, rounds } = JSON.parse(run.stdout) as { correct: number; rounds: number };
        return { ...run, getAnswer: () => `${correct} of ${rounds}` };
      },
      async peer() {
        const run = await measureCommand([
          python,
          getReferenceScriptPath('protocols_plain.py'),
          gold,
          predictions,
        ]);
        return { ...run, getAnswer: () => run.stdout.trim() };
      },
    };
  },
};
