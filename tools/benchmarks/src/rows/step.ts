import { ok } from 'node:assert';
import { join } from 'node:path';

import { writeJsonFile } from '@slotflow/core';
import { createSubwordTokenizer } from '@slotflow/pack';

import { readBert } from '../../../../packages/models/dist/bert/pretrained.js';
import { createScriptCommand, getReferenceScriptPath } from '../measure.js';
import { createSelfTimedSide, type Row, runFlopCount } from '../row.js';
import { readShuffledTrain } from '../sample.js';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const SEQUENCES = Number(process.env.STEP_SEQUENCES ?? 16);
const LENGTH = 128;
const STEPS = 8;
const LOSS_TOLERANCE = 1e-4;

const JOB = {
  model: MODEL,
  steps: STEPS,
  learningRate: 1e-4,
  adam: { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0.01, clipNorm: 1 },
};
export type StepJob = typeof JOB & { readonly tokens: number[][] };

export const trainingStep: Row = {
  work: `One training step, ${SEQUENCES} × ${LENGTH} tokens`,
  peer: 'PyTorch, the same model and batch',
  runs: 3,
  packages: ['torch', 'transformers'],
  async prepare({ data, directory, python }) {
    const { encode } = createSubwordTokenizer((await readBert(MODEL)).subwords);
    // All sequences have equal length, so that neither side benefits from skipping padding.
    const tokens = (await readShuffledTrain(data))
      .slice(0, 4 * SEQUENCES)
      .map(({ turns }) => turns.flatMap(({ text }) => encode(text)).slice(0, LENGTH))
      .filter(({ length }) => length === LENGTH)
      .slice(0, SEQUENCES);
    const file = join(directory, 'job.json');
    await writeJsonFile(file, { ...JOB, tokens } satisfies StepJob);
    const ours = createScriptCommand(new URL('step-ours.ts', import.meta.url), file);
    return {
      ours: createSelfTimedSide(ours),
      peer: createSelfTimedSide([python, getReferenceScriptPath('bert_step.py'), file]),
      matmulFlops: await runFlopCount(ours),
      check(...answers) {
        const [ourLosses, peerLosses] = answers as [number[], number[]];
        const isClose = ourLosses.every(
          (loss, i) => Math.abs(loss / peerLosses[i]! - 1) < LOSS_TOLERANCE,
        );
        ok(isClose, `The losses differ: ours are ${ourLosses}, and the peer's ${peerLosses}.`);
      },
    };
  },
};
