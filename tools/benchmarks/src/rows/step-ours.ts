/**
 * Slotflow's side of the step benchmark, with the loss of bert_step.py. Usage: step-ours.ts
 * JOB_FILE [--count]
 */
import { readFile } from 'node:fs/promises';

import { feedsOf, toVectorTensors } from '@slotflow/pack';
import * as t from '@slotflow/tensor';

import { Bert } from '../../../../packages/models/dist/bert/bert.js';
import { readBert, readBertWeights } from '../../../../packages/models/dist/bert/pretrained.js';
import { encodeSequences } from '../../../../packages/models/dist/bert/sequences.js';
import { COUNT_FLAG } from '../row.js';
import { countMatmulFlops, timeSteps } from '../steps.js';
import type { StepJob } from './step.js';

const job = JSON.parse(await readFile(process.argv[2]!, 'utf8')) as StepJob;
const { sizes } = await readBert(job.model);
const token = job.tokens.flat();
const batch = toVectorTensors({
  token,
  sequence: job.tokens.flatMap((ids, row) => ids.map(() => row)),
  gold: token.map((id, row) => row * sizes.width + (id % sizes.width)),
});

const createInput = (name: string): t.Tensor => t.input(name, 'int32', [t.ANY]);
const bert = new Bert('bert', sizes, t.createDropout(0));
const states = encodeSequences(bert, createInput('token'), createInput('sequence')).at(-1)!;
const goldLogProbabilities = t.gather(
  t.reshape(t.logSoftmax(states), [t.ANY]),
  createInput('gold'),
);
const step = t.adamWStep(t.divide(t.sum(goldLogProbabilities), -token.length), job.adam);
const training = {
  step,
  weights: await readBertWeights(job.model, t.variablesOf([step]), bert.name),
  batches: [feedsOf(batch)],
  learningRate: job.learningRate,
};
if (process.argv.includes(COUNT_FLAG)) console.log(await countMatmulFlops(training));
else {
  const batches = Array.from({ length: job.steps }, () => training.batches[0]!);
  const { losses, seconds } = await timeSteps({ ...training, batches });
  console.log(JSON.stringify({ seconds: seconds / job.steps, answer: losses }));
}
