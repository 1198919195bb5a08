/** Runs the check of gpu-check.ts on one device. Usage: gpu-check-side.ts DEVICE RECIPE DIALOGS */
import { dialogTable, type PredictedRound, predictionTable } from '@slotflow/core';
import { generateDemo } from '@slotflow/pipeline';
import type { DeviceChoice } from '@slotflow/tensor';
import { loadModel, predictDialogs } from '@slotflow/track';
import { train } from '@slotflow/train';

import { createBatchPlan } from './recipes.js';

export interface DeviceRun {
  readonly losses: number[];
  readonly rounds: PredictedRound[];
  /** Durations in seconds, after warm-up. */
  readonly training: number;
  readonly prediction: number;
}

const [device, recipe, count] = process.argv.slice(2) as [DeviceChoice, string, string];
const demo = generateDemo(1, { train: Number(count), dev: 0, test: 0 });
const { spec, settings } = await createBatchPlan(recipe, demo);

const stepTimes: number[] = [];
const { model, history } = await train(dialogTable.batches(demo), {
  spec,
  // In a run this short, weight averaging would copy the weights from the device after every step.
  settings: { ...settings, epochs: 2, averaging: 0 },
  device,
  onProgress: () => stepTimes.push(performance.now()),
});

const loaded = await loadModel(model, { device });
async function predictRounds(dialogs: typeof demo): Promise<PredictedRound[]> {
  const predictions = predictDialogs(dialogTable.batches(dialogs), loaded, { confidence: true });
  return (await Array.fromAsync(predictionTable.rows(predictions))).flatMap(({ rounds }) => rounds);
}
await predictRounds(demo.slice(0, 1));
const startTime = performance.now();
const run: DeviceRun = {
  losses: history.map(({ loss }) => loss),
  rounds: await predictRounds(demo),
  training: (stepTimes.at(-1)! - stepTimes[0]!) / 1000,
  prediction: (performance.now() - startTime) / 1000,
};
loaded.session.close();
console.log(JSON.stringify(run));
