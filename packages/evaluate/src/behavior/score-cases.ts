/** Scores the predictions for behavioral cases under the strict protocol. */
import {
  type Dialog,
  formatSlotLabel,
  getRounds,
  type Prediction,
  type Speaker,
  stateToTree,
  type StateTree,
} from '@slotflow/core';

import { type DialogVerdict, judgePredictions } from '../judge.js';

/** The confidence threshold at which a bot would act on a prediction without confirmation. */
export const HIGH_CONFIDENCE = 0.9;

export interface CaseScore {
  readonly cases: number;
  readonly correct: number;
  /** The fraction of correct cases, from 0 to 1. Null if there are no cases. */
  readonly accuracy: number | null;
  /**
   * The fraction of all cases that are incorrect with at least `HIGH_CONFIDENCE`. Null if the model
   * outputs no confidence.
   */
  readonly confidentErrorRate: number | null;
}

export interface CaseFailure {
  readonly id: string;
  readonly kind: string;
  /** The utterances before `text`. */
  readonly history: readonly { readonly speaker: Speaker; readonly text: string }[];
  /** The user utterance after which the state is wrong. */
  readonly text: string;
  readonly expected: StateTree;
  readonly predicted: StateTree;
  readonly confidence: number | null;
  /** The slots that differ. An empty list of values means that the slot is unset. */
  readonly differences: readonly {
    readonly slot: string;
    readonly expected: readonly string[];
    readonly predicted: readonly string[];
  }[];
}

export interface CheckResult extends CaseScore {
  /** Scores by kind, in order of first occurrence. */
  readonly byKind: readonly (CaseScore & { readonly kind: string })[];
  readonly failures: readonly CaseFailure[];
  /** Notes that describe how the cases were generated. */
  readonly notes: readonly string[];
}

/** Pairs `dialogs` and `predictions` by index, because an id is unique only within its split. */
export function judgeDialogsByIndex(
  dialogs: readonly Dialog[],
  predictions: readonly Prediction[],
): readonly DialogVerdict[] {
  if (predictions.length !== dialogs.length)
    throw new RangeError(`Expected ${dialogs.length} predictions, got ${predictions.length}.`);
  if (dialogs.length === 0) return [];
  return judgePredictions(
    dialogs.map((dialog, index) => ({ ...dialog, id: String(index) })),
    predictions.map(({ rounds }, index) => ({ id: String(index), rounds })),
    {},
  ).dialogs;
}

function getKind(id: string): string {
  const index = id.lastIndexOf('-');
  return index > 0 ? id.slice(0, index) : id;
}

function findFailure(id: string, verdict: DialogVerdict): CaseFailure | undefined {
  const { dialog, prediction, rounds } = verdict;
  const wrongRound = rounds.find(({ correct }) => !correct);
  if (!wrongRound) return undefined;
  const utterance = getRounds(dialog)[wrongRound.number - 1]!;
  const predicted = prediction?.rounds[wrongRound.number - 1];
  return {
    id,
    kind: getKind(id),
    history: dialog.turns
      .slice(0, dialog.turns.indexOf(utterance))
      .map(({ speaker, text }) => ({ speaker, text })),
    text: utterance.text,
    expected: stateToTree(utterance.state!),
    predicted: stateToTree(predicted?.state ?? []),
    confidence: predicted?.confidence ?? null,
    differences: wrongRound.slots
      .filter(({ error }) => error)
      .map((slot) => ({
        slot: formatSlotLabel(slot.name),
        expected: slot.gold?.values ?? [],
        predicted: slot.predicted?.values ?? [],
      })),
  };
}

/**
 * Scores `cases`. A case is correct if all its labelled rounds are; otherwise its first incorrect
 * round is reported.
 */
export function scoreCases(
  cases: readonly Dialog[],
  predictions: readonly Prediction[],
): Omit<CheckResult, 'notes'> {
  const outcomes = judgeDialogsByIndex(cases, predictions).map((verdict, index) => {
    const { id } = cases[index]!;
    return { kind: getKind(id), failure: findFailure(id, verdict) };
  });
  const hasConfidence = predictions.some(({ rounds }) => rounds.at(-1)?.confidence !== undefined);
  const computeScore = (group: typeof outcomes): CaseScore => {
    const failures = group.flatMap(({ failure }) => failure ?? []);
    const confident = failures.filter(({ confidence }) => (confidence ?? 0) >= HIGH_CONFIDENCE);
    const correct = group.length - failures.length;
    return {
      cases: group.length,
      correct,
      accuracy: group.length > 0 ? correct / group.length : null,
      confidentErrorRate: hasConfidence ? confident.length / group.length : null,
    };
  };
  return {
    ...computeScore(outcomes),
    byKind: [...Map.groupBy(outcomes, ({ kind }) => kind)].map(([kind, group]) => ({
      kind,
      ...computeScore(group),
    })),
    failures: outcomes.flatMap(({ failure }) => failure ?? []),
  };
}
