/** Runs user-provided or generated behavioral cases through a model's predict function. */
import {
  type Dialog,
  getRounds,
  InputError,
  type Prediction,
  quoteText,
  stripGold,
} from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import { type CheckResult, scoreCases } from './score-cases.js';

/** Returns one prediction for each dialog, in order. The dialogs have no labels. */
export type PredictFunction = (dialogs: readonly Dialog[]) => Promise<readonly Prediction[]>;

export interface CheckOptions {
  /** The random seed. Default 0. */
  readonly seed?: number | undefined;
  /** The maximum number of generated cases of each kind. Default 20. */
  readonly casesPerKind?: number | undefined;
  /** Real labelled dialogs, such as dev, whose prefixes the generated exchanges are appended to. */
  readonly contexts?: AsyncIterable<Dialog> | Iterable<Dialog> | undefined;
  /** The length of the longest prefix, in rounds. Default 5. */
  readonly maxContextRounds?: number | undefined;
}

/** Bounds the number of `contexts` that are read and predicted, relative to `casesPerKind`. */
const CONTEXTS_PER_CASE = 5;

/** Scores the last user utterance of each of `cases`. `file` names their source in errors. */
export async function checkCases(
  cases: readonly Dialog[],
  predict: PredictFunction,
  file?: string,
): Promise<CheckResult> {
  const remedy = 'End each case with a user turn that has the expected state, {} if it is empty.';
  if (cases.length === 0) throw new InputError({ file, cause: 'there is no case', remedy });
  const labelledCases = cases.map((dialog): Dialog => {
    const lastIndex = dialog.turns.findLastIndex(({ speaker }) => speaker === 'user');
    const lastTurn = dialog.turns[lastIndex];
    if (!lastTurn?.state) {
      const cause = lastTurn ? 'its last user turn has no expected state' : 'it has no user turn';
      throw new InputError({ file, record: `case ${quoteText(dialog.id)}`, cause, remedy });
    }
    return { ...dialog, turns: [...stripGold(dialog).turns.slice(0, lastIndex), lastTurn] };
  });
  return { ...scoreCases(labelledCases, await predict(labelledCases.map(stripGold))), notes: [] };
}

async function readContextDialogs(
  contexts: NonNullable<CheckOptions['contexts']>,
  maxDialogs: number,
  maxRounds: number,
): Promise<Dialog[]> {
  const dialogs: Dialog[] = [];
  for await (const dialog of contexts) {
    const rounds = getRounds(dialog).slice(0, maxRounds);
    if (!rounds[0]?.state) continue;
    const turns = dialog.turns.slice(0, dialog.turns.indexOf(rounds.at(-1)!) + 1);
    if (dialogs.push({ ...dialog, turns }) >= maxDialogs) break;
  }
  return dialogs;
}

/** Generates cases for the slots of `ontology`, and scores them. */
export async function checkGeneratedCases(
  ontology: Ontology,
  predict: PredictFunction,
  { seed = 0, casesPerKind = 20, contexts = [], maxContextRounds = 5 }: CheckOptions = {},
): Promise<CheckResult> {
  // Imported on demand, so that scoring alone does not load the label package.
  const { findContexts } = await import('./contexts.js');
  const { generateCases } = await import('./generate-cases.js');
  const { isEnglish } = await import('./templates.js');
  const predictAll: PredictFunction = async (dialogs) =>
    dialogs.length > 0 ? predict(dialogs.map(stripGold)) : [];

  const maxDialogs = CONTEXTS_PER_CASE * casesPerKind;
  const dialogs = await readContextDialogs(contexts, maxDialogs, maxContextRounds);
  const slotContexts = findContexts(dialogs, await predictAll(dialogs));
  const cases = generateCases(ontology, { seed, casesPerKind, contexts: slotContexts });
  const notes = [
    slotContexts.size > 0
      ? `For ${slotContexts.size} of ${ontology.slots.length} slots, the generated cases continue real dialogs that the model tracks correctly.`
      : 'The cases are generated from the ontology alone, so the system’s questions are new to the model too.',
    ...(isEnglish(ontology)
      ? []
      : ['The train text is not English, so only the language-neutral kinds are generated.']),
  ];
  return { ...scoreCases(cases, await predictAll(cases)), notes };
}
