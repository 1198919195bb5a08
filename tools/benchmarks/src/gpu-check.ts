/**
 * Trains and predicts briefly on the CPU and on a GPU, from the same weights on the same demo
 * dialogs, and compares them. Exits 1 if their losses or states differ.
 * Usage: nx run benchmarks:gpu [--recipes=NAME,...] [--dialogs=N] [--device=cpu]
 */
import { isDeepStrictEqual, parseArgs } from 'node:util';

import type { DeviceRun } from './gpu-check-side.js';
import { formatMarkdownTable } from './markdown.js';
import { createScriptCommand, measureCommand } from './measure.js';

/**
 * Relative tolerance. Recent GPUs multiply with a 10-bit mantissa, and the two runs' weights
 * diverge.
 */
const LOSS_TOLERANCE = 0.02;
const CONFIDENCE_TOLERANCE = 0.02;
/**
 * The minimum fraction of matching states. An undertrained model has near-equal scores, whose order
 * can change with rounding.
 */
const MIN_MATCH_FRACTION = 0.9;

const { values } = parseArgs({
  options: {
    recipes: { type: 'string', default: 'quick,accurate,edc-small,svt-small' },
    dialogs: { type: 'string', default: '128' },
    device: { type: 'string', default: 'gpu' },
  },
});

/** Runs in a child process, because a process can use only one device. */
async function runOnDevice(device: string, recipe: string): Promise<DeviceRun> {
  const command = createScriptCommand(
    new URL('gpu-check-side.ts', import.meta.url),
    device,
    recipe,
    values.dialogs,
  );
  return JSON.parse((await measureCommand(command)).stdout) as DeviceRun;
}

const lines: string[][] = [];
for (const recipe of values.recipes.split(',')) {
  // The GPU runs first, so that a missing device fails early.
  const deviceRun = await runOnDevice(values.device, recipe);
  const cpu = await runOnDevice('cpu', recipe);
  const maxLossError = Math.max(
    ...cpu.losses.map((loss, i) => Math.abs(deviceRun.losses[i]! / loss - 1)),
  );
  const matchCount = cpu.rounds.filter(({ state, confidence }, i) => {
    const deviceRound = deviceRun.rounds[i]!;
    return (
      isDeepStrictEqual(state, deviceRound.state) &&
      Math.abs(confidence! - deviceRound.confidence!) < CONFIDENCE_TOLERANCE
    );
  }).length;
  const isMatch =
    maxLossError < LOSS_TOLERANCE && matchCount >= MIN_MATCH_FRACTION * cpu.rounds.length;
  if (!isMatch) process.exitCode = 1;
  const formatTimes = (phase: 'training' | 'prediction'): string =>
    `${cpu[phase].toFixed(2)} s, ${deviceRun[phase].toFixed(2)} s: ${(cpu[phase] / deviceRun[phase]).toFixed(1)}x`;
  lines.push([
    recipe,
    maxLossError.toExponential(1),
    `${matchCount} of ${cpu.rounds.length}`,
    formatTimes('training'),
    formatTimes('prediction'),
    isMatch ? 'agrees' : 'differs',
  ]);
}
const timingHeaders = ['Training', 'Prediction'].map((phase) => `${phase}: cpu, ${values.device}`);
console.log(
  formatMarkdownTable(
    ['Recipe', 'Largest loss gap', 'Same rounds', ...timingHeaders, 'Result'],
    lines,
  ),
);
