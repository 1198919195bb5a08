import { float64, list, optional, struct, text } from './columns.js';
import { type Act, actsColumn, type Split, stateColumn } from './dialog.js';
import { type State, stateToTree } from './state.js';
import { defineTable, type Table } from './table.js';

export interface PredictedRound {
  readonly state: State;
  /** The model's probability that the full state is correct, including its unset slots. */
  readonly confidence?: number | undefined;
  /**
   * The acts of the user utterance and of the following reply. Present only if acts were requested.
   */
  readonly userActs?: readonly Act[] | undefined;
  readonly systemActs?: readonly Act[] | undefined;
}

/** A tracker's prediction for one dialog: one entry per user utterance. */
export interface Prediction {
  readonly id: string;
  /** The dialog's split, if known. Ids are unique only within a split. */
  readonly split?: Split | undefined;
  readonly rounds: readonly PredictedRound[];
}

export const predictionTable: Table<Prediction> = defineTable<Prediction>({
  id: text(),
  split: optional(text<Split>()),
  rounds: list(
    struct<PredictedRound>({
      state: stateColumn,
      userActs: optional(actsColumn),
      systemActs: optional(actsColumn),
      confidence: optional(float64()),
    }),
  ),
});

/** Serializes the rounds as `[{"state": {domain: {slot: value}}}, ...]`. */
export function roundsToJson({ rounds }: Prediction): string {
  return JSON.stringify(rounds.map((round) => ({ ...round, state: stateToTree(round.state) })));
}
