import type { HostTensors, Session, Tuning, Variable } from '@slotflow/tensor';

import type { Checkpoint } from './checkpoint.js';

/** The number of moving-average updates per run. */
export const AVERAGE_UPDATES = 200;

type StoredWeights = Omit<Checkpoint, 'state'>;

/**
 * Holds the current weights, their lower-variance moving average, and the best weights. Frozen
 * weights stay in the session until the run ends.
 */
export class RunWeights {
  private readonly trainableWeights: readonly Variable[];
  /** The trainable weights and the optimiser state. */
  private readonly mutableVariables: readonly Variable[];
  private average: HostTensors = {};
  private best: HostTensors = {};

  constructor(
    private readonly session: Session,
    tuning: Tuning | undefined,
  ) {
    this.mutableVariables = session.variables.filter(
      ({ name, role, trainable }) =>
        role === 'optimizer' || (trainable && tuning?.(name)?.rate !== 0),
    );
    this.trainableWeights = this.mutableVariables.filter(({ role }) => role === 'weight');
  }

  /**
   * Updates the moving average, which covers approximately the last `horizon` fraction of the run.
   * `progress` is the completed fraction. In a short run, one step applies `updateCount` updates.
   */
  updateAverage(progress: number, horizon: number, updateCount: number): void {
    const weights = this.session.read(this.trainableWeights);
    if (!this.hasAverage()) return void (this.average = weights);
    // Early in the run the horizon is a fraction of `progress`, so that the random initialization
    // decays quickly.
    const updateFraction = Math.min(
      1,
      updateCount / (AVERAGE_UPDATES * Math.min(horizon, progress / 4)),
    );
    for (const [name, { data }] of Object.entries(this.average)) {
      const latest = weights[name]!.data;
      for (let i = 0; i < data.length; i++) data[i]! += updateFraction * (latest[i]! - data[i]!);
    }
  }

  /** Runs the callback with the averaged weights, if any, swapped into the session. */
  async withAveragedWeights(callback: () => Promise<void>): Promise<void> {
    if (!this.hasAverage()) return callback();
    const currentWeights = this.session.read(this.trainableWeights);
    this.session.write(this.average, this.trainableWeights);
    return callback().finally(() => this.session.write(currentWeights, this.trainableWeights));
  }

  recordBestWeights(): void {
    this.best = this.session.read(this.trainableWeights);
  }

  /** Returns all model weights: the best if available, else the average, else the final weights. */
  getFinalWeights(): HostTensors {
    return { ...this.session.read('weights'), ...this.average, ...this.best };
  }

  getStoredWeights(): StoredWeights {
    return {
      variables: this.session.read(this.mutableVariables),
      best: this.best,
      average: this.average,
    };
  }

  restore({ variables, best, average }: StoredWeights): void {
    this.session.write(variables, this.mutableVariables);
    [this.best, this.average] = [best, average];
  }

  private hasAverage(): boolean {
    return Object.keys(this.average).length > 0;
  }
}
