import { createHash } from 'node:crypto';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { createSource, dialogTable, InputError, stripGold } from '@slotflow/core';
import { score } from '@slotflow/evaluate';
import { labelDialogs } from '@slotflow/label';
import { onepass } from '@slotflow/models';
import { readSafetensors } from '@slotflow/tensor';
import { loadModel, predictDialogs } from '@slotflow/track';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';

import { createOrderDialogs, spec, trainDialogs } from './orders.fixture.js';
import { train } from './train.js';

const directory = mkdtempSync(join(tmpdir(), 'slotflow-train-'));
afterAll(() => rmSync(directory, { recursive: true }));

const dev = dialogTable.batches(createOrderDialogs('dev', 6));
const settings = { epochs: 3, learningRate: 0.03, devChecks: 3, behaviors: 0 };

/**
 * Trains and records the run's progress events. The run is aborted when `shouldAbort` returns true.
 */
async function runTraining({ dialogs = trainDialogs, shouldAbort = () => false, ...options } = {}) {
  const controller = new AbortController();
  const [notes, progress] = [[], []];
  const result = await train(dialogs, {
    spec,
    dev,
    settings,
    signal: controller.signal,
    onNote: (note) => notes.push(note),
    onProgress(event) {
      progress.push(event);
      if (shouldAbort(event)) controller.abort();
    },
    ...options,
  }).catch((error) => {
    if (error !== controller.signal.reason) throw error;
  });
  return { result, notes: notes.join(), progress };
}

/** Returns the deterministic fields of a result, with the weights as a hash. */
function summarizeResult({ result: { model, history, ...rest } }) {
  const hash = createHash('sha256');
  for (const name of Object.keys(model.weights).sort()) hash.update(model.weights[name].data);
  const points = history.map(({ megabytes, ...point }) => point);
  return { ...rest, points, weights: hash.digest('hex') };
}

async function getJga(trained, gold) {
  const model = await loadModel(trained);
  onTestFinished(model.session.close);
  return (await score(gold, predictDialogs(gold, model))).jga;
}

const finishedCheckpoint = join(directory, 'finished');
let uninterrupted;
beforeAll(async () => void (uninterrupted = await runTraining({ checkpoint: finishedCheckpoint })));

function copyFinishedRun(name) {
  copyFileSync(finishedCheckpoint, join(directory, name));
  return join(directory, name);
}

it('generalizes to unseen dialogs, and reports progress', async () => {
  const { ontology, packing } = spec;
  const devPacks = onepass.pack(labelDialogs(dev, { ontology }), { ontology, packing });
  const { result, progress } = await runTraining({
    devPacks,
    settings: { ...settings, epochs: 20 },
  });
  expect(await getJga(result.model, dialogTable.batches(createOrderDialogs('test', 10)))).toBe(1);
  const checks = result.history.filter(({ devJga }) => devJga !== undefined);
  expect(checks).toHaveLength(settings.devChecks);
  expect(checks.at(-1)).toMatchObject({ step: result.keptStep, epoch: 20, devJga: 1 });
  expect(checks.at(-1).devLoss).toBeLessThan(checks[0].devLoss);
  expect(progress.at(-1)).toMatchObject({ done: 20 * 48, total: 20 * 48, step: result.steps });
});

it('produces identical weights for the same seed, and different weights for another', async () => {
  expect(summarizeResult(await runTraining())).toEqual(summarizeResult(uninterrupted));
  expect(summarizeResult(await runTraining({ seed: 2 })).weights).not.toBe(
    summarizeResult(uninterrupted).weights,
  );
});

describe('resuming', () => {
  it('matches an uninterrupted run after aborts in mid-epoch and at an epoch’s end', async () => {
    const checkpoint = join(directory, 'new', 'stopped');
    const abortConditions = [
      ({ step }) => step === 1,
      ({ done }) => done === 48,
      ({ done }) => done > 1.4 * 48,
      ({ done, total }) => done === total,
    ];
    const steps = [];
    for (const shouldAbort of abortConditions) {
      const { result, progress } = await runTraining({ checkpoint, shouldAbort });
      expect(result).toBeUndefined();
      steps.push(...progress.map(({ step }) => step));
    }
    const last = await runTraining({ checkpoint });
    expect([last.progress, last.notes]).toEqual([[], expect.stringContaining('Resuming')]);
    expect(steps).toEqual(uninterrupted.progress.map(({ step }) => step));
    expect(summarizeResult(last)).toEqual(summarizeResult(uninterrupted));
    const [resumedCheckpoint, expectedCheckpoint] = await Promise.all(
      [checkpoint, finishedCheckpoint].map(readSafetensors),
    );
    const isDifferent = (name) =>
      Buffer.compare(
        ...[resumedCheckpoint, expectedCheckpoint].map((loaded) =>
          Buffer.from(loaded.tensors[name].data.buffer),
        ),
      );
    // The uninterrupted run wrote its last checkpoint before its last dev evaluation.
    const currentNames = Object.keys(expectedCheckpoint.tensors).filter(
      (name) => !name.startsWith('best/'),
    );
    expect(currentNames.filter(isDifferent)).toEqual([]);
  });

  it('matches an uninterrupted run after a crash that wrote no checkpoint', async () => {
    const checkpoint = join(directory, 'crashed');
    const shouldAbort = ({ done }) => done > 60 && expect.fail('simulated crash');
    await expect(runTraining({ checkpoint, shouldAbort })).rejects.toThrow('simulated crash');
    const resumed = await runTraining({ checkpoint });
    expect(resumed.progress[0].done).toBeGreaterThan(60 - 0.1 * 3 * 48);
    expect(summarizeResult(resumed)).toEqual(summarizeResult(uninterrupted));
  });

  it('cancels a dev evaluation on abort, and repeats it on resume', async () => {
    const [checkpoint, controller] = [join(directory, 'checking'), new AbortController()];
    const devDialogs = createOrderDialogs('dev', 200);
    let readCount = 0;
    // The first pass is the dataset scan, and the rest belong to the first dev evaluation.
    const abortingSource = createSource(function* () {
      for (const dialog of devDialogs) {
        if (++readCount === devDialogs.length + 1) setImmediate(() => controller.abort());
        yield dialogTable.toBatch([dialog]);
      }
    });
    const options = { spec, settings, dev: abortingSource, checkpoint, signal: controller.signal };
    await expect(train(trainDialogs, options)).rejects.toThrow('aborted');
    // A complete evaluation would read dev twice more, for gold states and predictions: three
    // passes in total.
    expect(readCount).toBeLessThan(2.5 * devDialogs.length);
    const resumed = await runTraining({ dev: dialogTable.batches(devDialogs), checkpoint });
    expect(resumed.progress[0].done).toBeGreaterThan(48);
    expect(summarizeResult(resumed)).toEqual(
      summarizeResult(await runTraining({ dev: dialogTable.batches(devDialogs) })),
    );
  });

  it.each([
    ['is truncated', (bytes) => bytes.subarray(0, -9)],
    ['has a flipped bit', (bytes) => bytes.with(-9, bytes.at(-9) ^ 1)],
  ])('restarts and logs a note when the checkpoint %s', async (name, corruptBytes) => {
    const checkpoint = join(directory, name);
    writeFileSync(checkpoint, corruptBytes(readFileSync(finishedCheckpoint)));
    const restarted = await runTraining({ checkpoint });
    expect(restarted.notes).toContain('restarting training');
    expect(summarizeResult(restarted)).toEqual(summarizeResult(uninterrupted));
  });

  it.each([
    ['seed', { seed: 2 }],
    ['setting', { settings: { ...settings, weightDecay: 0 } }],
    ['train split', { dialogs: dialogTable.batches(createOrderDialogs('train', 24, () => 'red')) }],
    ['dev split', { dev: dialogTable.batches(createOrderDialogs('dev', 6, () => 'red')) }],
  ])('does not resume the checkpoint of a run with another %s', async (name, options) => {
    const { progress } = await runTraining({
      ...options,
      checkpoint: copyFinishedRun(name),
      shouldAbort: () => true,
    });
    expect(progress.map(({ step }) => step)).toEqual([1]);
  });
});

it('returns the best weights on dev instead of the final weights, across a resume', async () => {
  // All dev states are empty, so the dev score decreases as the model learns.
  const clearState = (turn) => ({ ...turn, state: turn.state && [] });
  const emptyStateDev = dialogTable.batches(
    createOrderDialogs('dev', 4).map((dialog) => ({
      ...dialog,
      turns: dialog.turns.map(clearState),
    })),
  );
  const options = {
    dev: emptyStateDev,
    settings: { ...settings, epochs: 8, warmup: 0.5, devChecks: 16 },
    checkpoint: join(directory, 'contrary'),
  };
  await runTraining({ ...options, shouldAbort: ({ done, total }) => done > 0.9 * total });
  const { result } = await runTraining(options);
  const checks = result.history.filter(({ devJga }) => devJga !== undefined);
  expect(checks.at(-1).devJga).toBeLessThan(1);
  expect(result.keptStep).toBe(checks.findLast(({ devJga }) => devJga === 1).step);
  expect(await getJga(result.model, emptyStateDev)).toBe(1);
});

it('returns the final weights without dev, and skips unlabelled batches', async () => {
  const mostlyUnlabelled = createOrderDialogs('train', 24).map((dialog, index) =>
    index ? stripGold(dialog) : dialog,
  );
  const { result, progress } = await runTraining({
    dialogs: dialogTable.batches(mostlyUnlabelled),
    dev: undefined,
  });
  expect([result.steps, result.keptStep]).toEqual([settings.epochs, settings.epochs]);
  expect(progress.at(-1).done).toBe(progress.at(-1).total);
});

it('throws on a non-finite loss, names the batch and preserves the last valid checkpoint', async () => {
  const checkpoint = join(directory, 'diverged');
  const running = runTraining({ checkpoint, settings: { ...settings, learningRate: 1e15 } });
  await expect(running).rejects.toThrow(/step \d+, on dialogs "train.*learningRate/);
  const { tensors, metadata } = await readSafetensors(checkpoint);
  const [, failedStep] = /step (\d+)/.exec(await running.catch(({ message }) => message));
  expect(JSON.parse(metadata.state).step).toBeLessThan(Number(failedStep));
  expect(Object.values(tensors).every(({ data }) => data.every(Number.isFinite))).toBe(true);
});

it('does not treat an unreadable checkpoint as corrupt', async () => {
  const checkpoint = mkdtempSync(join(directory, 'unreadable-'));
  await expect(runTraining({ checkpoint })).rejects.toThrow('it cannot be read (EISDIR');
});

it('rejects a train split with no label', async () => {
  const dialogs = dialogTable.batches(createOrderDialogs('train', 3).map(stripGold));
  await expect(runTraining({ dialogs })).rejects.toThrow(InputError);
});

it('produces the same result for arrays as for streams', async () => {
  const fromArrays = await runTraining({
    dialogs: createOrderDialogs('train', 24),
    dev: createOrderDialogs('dev', 6),
  });
  expect(summarizeResult(fromArrays)).toEqual(summarizeResult(uninterrupted));
});
