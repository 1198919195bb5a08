/** Slotflow's side of the `accurate` benchmark. Usage: accurate-ours.ts DIRECTORY [--count] */
import { feedsOf } from '@slotflow/pack';
import { variablesOf } from '@slotflow/tensor';

import { createStep, packFirstEpoch } from '../recipes.js';
import { COUNT_FLAG } from '../row.js';
import { countMatmulFlops, timeSteps } from '../steps.js';
import { getLayerSizes, readJob } from './accurate-job.js';

const job = await readJob(process.argv[2]!);
const packs = await packFirstEpoch(job, job.dialogs);
const training = {
  step: createStep(job),
  weights: job.weights,
  batches: packs.map(({ tensors }) => feedsOf(tensors)),
  learningRate: job.settings.learningRate / 10,
};
if (process.argv.includes(COUNT_FLAG)) console.log(await countMatmulFlops(training));
else {
  const answer = {
    dialogs: [...new Set(packs.flatMap(({ dialogs }) => dialogs))].sort(),
    rounds: packs.reduce((sum, { rounds }) => sum + rounds, 0),
    ...getLayerSizes(job),
    trainedMatrixEntries: variablesOf([training.step])
      .filter(({ name, shape }) => name.startsWith('adam.mean/bert.') && shape.length === 2)
      .reduce((sum, { shape }) => sum + shape[0]! * shape[1]!, 0),
  };
  console.log(JSON.stringify({ seconds: (await timeSteps(training)).seconds, answer }));
}
