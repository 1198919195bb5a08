import type { TrainSettings } from './settings.js';

/**
 * Returns the learning rate at `progress`, the completed fraction of the run. Progress is counted
 * in rounds instead of steps, because augmentation changes the batch count between epochs.
 */
export function getLearningRate(
  progress: number,
  { learningRate, warmup }: Pick<TrainSettings, 'learningRate' | 'warmup'>,
): number {
  return learningRate * (progress < warmup ? progress / warmup : (1 - progress) / (1 - warmup));
}
