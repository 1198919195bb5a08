/**
 * The shared training loop: steps, schedule, weight averaging, dev selection, checkpoints and
 * resume.
 */
import { setImmediate } from 'node:timers/promises';

import { InputError, quoteText, type Source } from '@slotflow/core';
import type { Network } from '@slotflow/models';
import { feedsOf, type PackedBatch } from '@slotflow/pack';
import {
  adamWStep,
  compile,
  type HostTensors,
  initialValues,
  type Program,
  type RuntimeOptions,
  type Session,
  stepFeeds,
} from '@slotflow/tensor';

import { readCheckpoint, writeCheckpoint } from './checkpoint.js';
import { createInitialState, type DevMetrics, type History, type RunState } from './run-state.js';
import { getLearningRate } from './schedule.js';
import type { ResolvedSettings } from './settings.js';
import { AVERAGE_UPDATES, RunWeights } from './weights.js';

const POINTS_PER_DEV_CHECK = 5;
const CHECKPOINT_COUNT = 16;
const MAX_CHECKPOINT_INTERVAL_MS = 240_000;

export interface DevCheck {
  /** The programs to compile into the session. */
  readonly programs: readonly Program[];
  /** The fraction of the run before which dev is scored but no weights are selected. Default 0. */
  readonly minProgress?: number;
  /** Evaluates the session's weights on dev. The weights with the highest `merit` are selected. */
  run(session: Session, signal?: AbortSignal): Promise<{ merit: number; metrics: DevMetrics }>;
}

/** The model to train and its training data. */
export interface TrainingJob {
  readonly network: Pick<Network, 'loss' | 'loadPretrained' | 'tuning'>;
  /** Modifies the initial weights, whether random or pretrained. */
  readonly carryOver?: ((initialWeights: HostTensors) => HostTensors) | undefined;
  /** An epoch's batches must depend only on the epoch number. */
  readonly batches: Source<PackedBatch>;
  /** The sum of the batches' `rounds`, in every epoch. */
  readonly rounds: number;
  readonly devCheck: DevCheck | undefined;
  readonly settings: ResolvedSettings;
  /** The recipe section that holds `learningRate`, for messages. */
  readonly section: string;
  readonly seed: number;
  /** A string that uniquely identifies the run. */
  readonly identity: string;
}

export interface LoopOptions extends RuntimeOptions {
  /** The random seed. Default 1. */
  readonly seed?: number;
  /** The checkpoint path. Training resumes from the file if it belongs to this run. */
  readonly checkpoint?: string;
  /** On abort, a checkpoint is saved before the run throws. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: (progress: TrainProgress) => void;
}

export interface TrainProgress {
  /**
   * `done` and `total` count the completed and total rounds (for a tagger, utterances) over all
   * epochs.
   */
  readonly done: number;
  readonly total: number;
  readonly epochs: number;
  readonly step: number;
  readonly history: History;
  readonly device: Session['device'];
}

export interface LoopResult {
  readonly history: History;
  readonly steps: number;
  /** The step number of the selected weights. */
  readonly keptStep: number;
  /** Padding as a fraction of all positions, over the entire run. */
  readonly paddingShare: number;
}

/** Runs the training loop. A resumed run produces the same weights as an uninterrupted run. */
export async function runLoop(
  job: TrainingJob,
  options: LoopOptions,
): Promise<LoopResult & { weights: HostTensors }> {
  const step = adamWStep(job.network.loss(true), job.settings, job.network.tuning);
  using session = await compile([step, ...(job.devCheck?.programs ?? [])], options);
  return await new TrainingRun(job, options, session, step).runToCompletion();
}

class TrainingRun {
  private state: RunState = createInitialState();
  private lastCheckpointTime = performance.now();
  private readonly weights: RunWeights;
  /** The round count over all epochs. */
  private readonly total: number;

  constructor(
    private readonly job: TrainingJob,
    private readonly options: LoopOptions,
    private readonly session: Session,
    private readonly step: ReturnType<typeof adamWStep>,
  ) {
    this.weights = new RunWeights(session, job.network.tuning);
    this.total = job.rounds * job.settings.epochs;
  }

  async runToCompletion(): Promise<LoopResult & { weights: HostTensors }> {
    await this.initializeState();
    const { state, job } = this;
    if (state.checkIsDue) await this.evaluateDev();
    for (; state.epoch < job.settings.epochs; state.epoch++, state.cursor = 0) {
      for await (const batch of job.batches.open(state)) await this.processBatch(batch);
    }
    return {
      weights: this.weights.getFinalWeights(),
      history: state.history,
      steps: state.step,
      keptStep: state.best?.step ?? state.step,
      paddingShare: state.padding / (state.padding + state.tokens),
    };
  }

  private async initializeState(): Promise<void> {
    const { network, seed, identity, carryOver } = this.job;
    const { checkpoint, onNote } = this.options;
    // A checkpoint omits frozen weights, so a resumed run also needs the initial weights.
    const initialWeights = initialValues(
      this.session.variables,
      seed,
      await network.loadPretrained?.(seed),
    );
    this.session.write(carryOver?.(initialWeights) ?? initialWeights);
    const saved = checkpoint ? await readCheckpoint(checkpoint, identity) : 'absent';
    if (saved === 'absent') return;
    if (saved === 'unusable')
      return onNote?.('The checkpoint is corrupt or belongs to another run: restarting training.');
    onNote?.(`Resuming from step ${saved.state.step}.`);
    this.state = saved.state;
    this.weights.restore(saved);
  }

  private async processBatch(batch: PackedBatch): Promise<void> {
    const { state, total } = this;
    const { settings, devCheck } = this.job;
    const { signal, onProgress } = this.options;
    const previousRounds = state.rounds;
    if (batch.targets > 0) this.runTrainingStep(batch);
    state.cursor++;
    for (const count of ['rounds', 'tokens', 'padding'] as const) state[count] += batch[count];

    /** Returns how many of the run's `intervalCount` equal intervals this batch completed. */
    const countCompletedIntervals = (intervalCount: number): number =>
      Math.floor((state.rounds * intervalCount) / total) -
      Math.floor((previousRounds * intervalCount) / total);
    const hasCompletedInterval = (intervalCount: number): boolean =>
      countCompletedIntervals(intervalCount) > 0;
    const updateCount = countCompletedIntervals(AVERAGE_UPDATES);
    if (settings.averaging > 0 && updateCount > 0)
      this.weights.updateAverage(state.rounds / total, settings.averaging, updateCount);
    if (hasCompletedInterval(settings.devChecks * POINTS_PER_DEV_CHECK)) this.addHistoryPoint();
    state.checkIsDue = devCheck !== undefined && hasCompletedInterval(settings.devChecks);
    // The checkpoint is written first, so that an aborted dev evaluation is repeated on resume.
    if (state.checkIsDue || hasCompletedInterval(CHECKPOINT_COUNT)) await this.saveCheckpoint();
    if (state.checkIsDue) await this.evaluateDev();

    const { rounds: done, step, history } = state;
    onProgress?.({
      done,
      total,
      epochs: settings.epochs,
      step,
      history,
      device: this.session.device,
    });
    // A native step blocks the event loop, so yield to signal handlers and worker requests.
    await setImmediate();
    if (signal?.aborted || performance.now() - this.lastCheckpointTime > MAX_CHECKPOINT_INTERVAL_MS)
      await this.saveCheckpoint();
    signal?.throwIfAborted();
  }

  private runTrainingStep(batch: PackedBatch): void {
    const { state } = this;
    const { seed, settings, section } = this.job;
    const learningRate = getLearningRate((state.rounds + batch.rounds / 2) / this.total, settings);
    const { loss, norm } = this.session.run(this.step, {
      ...feedsOf(batch.tensors),
      ...stepFeeds({ seed, step: ++state.step, learningRate }),
    });
    if (!Number.isFinite(loss.data[0]! + norm.data[0]!)) {
      throw new InputError({
        record: `step ${state.step}, on dialogs ${batch.dialogs.map(quoteText).join(', ')}`,
        cause: `loss (${loss.data[0]}) or gradient norm (${norm.data[0]}) is not finite`,
        remedy: `Lower ${section}.learningRate. The last valid checkpoint is preserved.`,
      });
    }
    state.lossSum += loss.data[0]!;
    state.lossSteps++;
  }

  private addHistoryPoint(): void {
    const { state } = this;
    state.history.push({
      step: state.step,
      epoch: state.rounds / this.job.rounds,
      loss: state.lossSum / Math.max(1, state.lossSteps),
      megabytes: Math.round(process.memoryUsage.rss() / 2 ** 20),
    });
    state.lossSum = state.lossSteps = 0;
  }

  private async evaluateDev(): Promise<void> {
    const { state, weights } = this;
    await weights.withAveragedWeights(async () => {
      const { merit, metrics } = await this.job.devCheck!.run(this.session, this.options.signal);
      Object.assign(state.history.at(-1)!, metrics);
      if (state.rounds < (this.job.devCheck!.minProgress ?? 0) * this.total) return;
      // Ties select the later weights, which have trained longer and at a lower learning rate.
      if (merit < (state.best?.merit ?? 0)) return;
      state.best = { step: state.step, merit };
      weights.recordBestWeights();
    });
    state.checkIsDue = false;
  }

  private async saveCheckpoint(): Promise<void> {
    const { checkpoint } = this.options;
    if (checkpoint)
      await writeCheckpoint(checkpoint, this.job.identity, {
        state: this.state,
        ...this.weights.getStoredWeights(),
      });
    this.lastCheckpointTime = performance.now();
  }
}
