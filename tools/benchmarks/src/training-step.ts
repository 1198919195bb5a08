/**
 * Times the default onepass model's compiled training step against the same step in eager tfjs.
 *
 *     npx tsx tools/benchmarks/src/training-step.ts [PATH]
 *
 * PATH defaults to `$SLOTFLOW_DATA/sim-m`. Needs the packages built. Exits 1 if the losses disagree
 * or the compiled step is less than twice as fast.
 *
 * Both sides run the same model, dropout, clipping and AdamW on native TensorFlow, from the same
 * weights and on the same batches. Packing is not timed. Neither side repeats a timed batch.
 */
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

import { dialogTable } from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';
import { networkOf, onepass } from '@slotflow/models';
import { feedsOf, packedTable } from '@slotflow/pack';
import {
  adamWStep,
  compile,
  type HostTensors,
  initialValues,
  loadRuntime,
  openEager,
  stepFeeds,
} from '@slotflow/tensor';

import { createTrainingBatches } from '../../../packages/train/dist/training-batches.js';
import { computeQuantile } from './quantile.js';
import { createBatchPlan } from './recipes.js';

const WARM_UP_STEPS = 5;
const TIMED_STEPS = 30;
const MIN_SPEEDUP = 2;
/** Relative tolerance. Rounding differences accumulate as the two sides' weights diverge. */
const LOSS_TOLERANCE = 0.01;
const SEED = 1;
/** A low learning rate, as during warm-up. The learning rate does not affect the cost of a step. */
const LEARNING_RATE = 1e-4;

const { SLOTFLOW_DATA } = process.env;
const path = process.argv[2] ?? (SLOTFLOW_DATA && join(SLOTFLOW_DATA, 'sim-m'));
if (!path) {
  console.error('Pass a corpus PATH, or set SLOTFLOW_DATA to a directory that contains sim-m.');
  process.exit(2);
}

const rows = await Array.fromAsync(dialogTable.rows(readDialogs(path, { split: 'train' })));
const dialogs = dialogTable.batches(rows);
const { spec, settings } = await createBatchPlan('quick', rows);
const packing = onepass.packingSchema.parse(spec.packing);

const batches: HostTensors[] = [];
let [tokens, padding] = [0, 0];
const packs = packedTable.rows(createTrainingBatches({ spec, settings, seed: SEED })(dialogs));
for (let epoch = 0; batches.length < WARM_UP_STEPS + TIMED_STEPS; epoch++) {
  for await (const batch of packs.open({ epoch })) {
    tokens += batch.tokens;
    padding += batch.padding;
    if (batches.length < WARM_UP_STEPS + TIMED_STEPS) batches.push(feedsOf(batch.tensors));
  }
}

const loss = networkOf(spec).loss(true);
const step = adamWStep(loss, settings);
// Both sides share one runtime. Eager tfjs runs one op at a time, so each op uses every core.
const session = await compile([step], { opThreads: availableParallelism() });
const initialWeights = initialValues(session.variables, SEED);
session.write(initialWeights);
const eager = await openEager(loss, initialWeights, settings);

const sides = {
  compiled: (feeds: HostTensors) => session.run(step, feeds).loss.data[0]!,
  eager: (feeds: HostTensors) => eager.step(feeds),
};
const steps = batches.map((batch, index) => {
  const values = { seed: SEED, step: index + 1, learningRate: LEARNING_RATE };
  const feeds = { ...batch, ...stepFeeds(values) };
  const timeStep = (side: keyof typeof sides): { loss: number; ms: number } => {
    const startTime = performance.now();
    return { loss: sides[side](feeds), ms: performance.now() - startTime };
  };
  // The order alternates, so that garbage collection and cold caches affect both sides equally.
  return index % 2 === 0
    ? { compiled: timeStep('compiled'), eager: timeStep('eager') }
    : { eager: timeStep('eager'), compiled: timeStep('compiled') };
});
eager.close();
session.close();

function formatSummary(values: readonly number[], unit: string): string {
  const [low, median, high] = [0.25, 0.5, 0.75].map((fraction) =>
    computeQuantile(values, fraction).toFixed(1),
  );
  return `median ${median}${unit}, quartiles ${low} to ${high}`;
}

const timed = steps.slice(WARM_UP_STEPS);
const getTimesMs = (side: keyof typeof sides): number[] => timed.map((timing) => timing[side].ms);
const ratios = timed.map((timing) => timing.eager.ms / timing.compiled.ms);
const maxLossError = Math.max(
  ...steps.map((timing) => Math.abs(timing.eager.loss / timing.compiled.loss - 1)),
);
const { device, version } = await loadRuntime();
console.log(
  [
    `${path}: ${TIMED_STEPS} steps of up to ${packing.batchTokens} tokens, TensorFlow ${version} on the ${device}`,
    `compiled  ${formatSummary(getTimesMs('compiled'), ' ms')}`,
    `eager     ${formatSummary(getTimesMs('eager'), ' ms')}`,
    `ratio     ${formatSummary(ratios, 'x')}, batch by batch`,
    `losses    differ by at most ${maxLossError.toExponential(1)} of their size`,
    `padding   ${((100 * padding) / (tokens + padding)).toFixed(1)}% of positions, over whole epochs`,
  ].join('\n'),
);
if (!(maxLossError < LOSS_TOLERANCE && computeQuantile(ratios, 0.5) >= MIN_SPEEDUP))
  process.exitCode = 1;
