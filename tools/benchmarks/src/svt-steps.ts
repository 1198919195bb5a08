/**
 * Runs the first training steps of SVT-DST at the paper's sizes, and times them.
 *
 *     npx tsx tools/benchmarks/src/svt-steps.ts CORPUS [STEPS]
 *
 * Every step has a new batch, at the recipe's peak learning rate. Marks come from the ontology
 * tagger, which does not affect step cost. Exits 1 unless the loss decreases on a held-out batch.
 */
import { dialogTable } from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';
import { networkOf } from '@slotflow/models';
import { feedsOf, type PackedBatch, packedTable } from '@slotflow/pack';
import { compile, initialValues, stepFeeds } from '@slotflow/tensor';

import { createTrainingBatches } from '../../../packages/train/dist/training-batches.js';
import { createBatchPlan, createStep, loadInitialWeights } from './recipes.js';

const [path, count = '20'] = process.argv.slice(2);
if (!path) throw new Error('The CORPUS argument is required.');
const dialogs = await Array.fromAsync(dialogTable.rows(readDialogs(path, { split: 'train' })));
const plan = await createBatchPlan('svt', dialogs);
const { spec, seed, settings } = plan;
const batches: PackedBatch[] = [];
for await (const batch of packedTable.rows(
  createTrainingBatches(plan)(dialogTable.batches(dialogs)),
))
  if (batches.push(batch) > Number(count)) break;

const step = createStep(plan);
const check = { loss: networkOf(spec).loss(false) };
const session = await compile([step, check]);
session.write(initialValues(session.variables, seed, await loadInitialWeights(spec, seed)));
const unseen = feedsOf(batches.pop()!.tensors);
const computeUnseenLoss = (): number => session.run(check, unseen).loss.data[0]!;

const before = computeUnseenLoss();
const steps = batches.map(({ tensors, tokens }, index) => {
  const feeds = stepFeeds({ seed, step: index + 1, learningRate: settings.learningRate });
  const [startTime, cpuBefore] = [performance.now(), process.cpuUsage()];
  const loss = session.run(step, { ...feedsOf(tensors), ...feeds }).loss.data[0]!;
  const { user, system } = process.cpuUsage(cpuBefore);
  const seconds = (performance.now() - startTime) / 1000;
  return { tokens, loss, seconds, cpuSeconds: (user + system) / 1e6 };
});
const after = computeUnseenLoss();
// The first step also optimises the graph.
const computeMean = (name: keyof (typeof steps)[number]): number =>
  steps.slice(1).reduce((sum, timing) => sum + timing[name], 0) / (steps.length - 1);
console.table(steps);
console.log({
  trainedParameters: session.variables
    .filter(({ name }) => name.startsWith('adam.mean/'))
    .reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b), 0),
  unseenLoss: { before, after },
  perStep: {
    tokens: computeMean('tokens'),
    seconds: computeMean('seconds'),
    cpuSeconds: computeMean('cpuSeconds'),
  },
  peakMegabytes: Math.round(process.resourceUsage().maxRSS / 1024),
});
session.close();
if (!(after < before)) process.exitCode = 1;
