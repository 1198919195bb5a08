import {
  type Dialog,
  dialogTable,
  type Prediction,
  predictionTable,
  readAllRows,
  type RowInput,
} from '@slotflow/core';

import { type Judgement, type JudgeOptions, judgePredictions } from './judge.js';
import { countMetrics, type Metrics, type MetricsOptions } from './metrics.js';

export interface ScoreOptions extends JudgeOptions, MetricsOptions {
  readonly signal?: AbortSignal | undefined;
}

/** Judges each system's predictions against `gold`, which is read only once. */
export async function judgeSystems(
  gold: RowInput<Dialog>,
  systems: readonly RowInput<Prediction>[],
  options: ScoreOptions,
): Promise<Judgement[]> {
  const dialogs = await readAllRows(dialogTable, gold, options.signal);
  const judgements: Judgement[] = [];
  for (const system of systems) {
    const predictions = await readAllRows(predictionTable, system, options.signal);
    judgements.push(judgePredictions(dialogs, predictions, options));
  }
  return judgements;
}

/** Scores `predictions` against every labelled round of `gold`. Both are loaded into memory. */
export async function score(
  gold: RowInput<Dialog>,
  predictions: RowInput<Prediction>,
  options: ScoreOptions = {},
): Promise<Metrics> {
  const [judgement] = await judgeSystems(gold, [predictions], options);
  return countMetrics(judgement!, options);
}
