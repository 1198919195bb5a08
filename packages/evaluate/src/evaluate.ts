import type { Dialog, Prediction, RowInput, SlotName, Speaker, Split } from '@slotflow/core';

import type { DialogVerdict, ErrorKind, RoundVerdict } from './judge.js';
import { countMetrics, type Metrics } from './metrics.js';
import { judgeSystems, type ScoreOptions } from './score.js';

/** One slot of a round, with its unnormalized gold and predicted values. */
export interface SlotComparison extends SlotName {
  readonly gold?: readonly string[];
  readonly predicted?: readonly string[];
  readonly error?: ErrorKind;
  readonly inherited?: true;
}

export interface ScoredRound {
  readonly number: number;
  readonly correct: boolean;
  /** Whether the round has no prediction. */
  readonly missing: boolean;
  /** The slots that the protocol scored. */
  readonly slots: readonly SlotComparison[];
}

export interface ScoredTurn {
  readonly speaker: Speaker;
  readonly text: string;
  /** Absent on system turns and unlabelled rounds. */
  readonly round?: ScoredRound;
}

export interface WrongDialog {
  readonly id: string;
  readonly split: Split;
  readonly turns: readonly ScoredTurn[];
}

export interface Evaluation {
  readonly metrics: Metrics;
  /** Every dialog with an incorrect round, in gold order. */
  readonly wrongDialogs: readonly WrongDialog[];
}

interface EvaluateOptions extends ScoreOptions {
  /** Caveats about the system that made the predictions, such as `oracle`. */
  readonly caveats?: readonly string[] | undefined;
}

/** Returns the metrics of `score`, and the incorrect dialogs for the report. */
export async function evaluate(
  gold: RowInput<Dialog>,
  predictions: RowInput<Prediction>,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const judgement = (await judgeSystems(gold, [predictions], options))[0]!;
  const caveats = [...(options.caveats ?? []), ...judgement.caveats];
  return {
    metrics: countMetrics({ ...judgement, caveats }, options),
    wrongDialogs: judgement.dialogs
      .filter(({ rounds }) => rounds.some(({ correct }) => !correct))
      .map(toWrongDialog),
  };
}

function toWrongDialog({ dialog: { id, split, turns }, rounds }: DialogVerdict): WrongDialog {
  let labelledIndex = 0;
  return {
    id,
    split,
    turns: turns.map(({ speaker, text, state }) => ({
      speaker,
      text,
      ...(speaker === 'user' && state && { round: toScoredRound(rounds[labelledIndex++]!) }),
    })),
  };
}

function toScoredRound({ number, correct, missing, slots }: RoundVerdict): ScoredRound {
  return {
    number,
    correct,
    missing,
    slots: slots.map(({ name, gold, predicted, error, inherited }) => ({
      ...name,
      ...(gold && { gold: gold.values }),
      ...(predicted && { predicted: predicted.values }),
      ...(error && { error }),
      ...(inherited && { inherited }),
    })),
  };
}
