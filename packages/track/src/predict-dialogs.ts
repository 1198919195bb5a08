import {
  type Batch,
  createRowStage,
  type Dialog,
  dialogTable,
  InputError,
  mapStage,
  type Prediction,
  predictionTable,
  type RowInput,
  type Source,
  stripGold,
  toBatches,
} from '@slotflow/core';
import { labelDialogs, type LabelledDialog, labelledTable } from '@slotflow/label';
import type { DecodeOptions } from '@slotflow/models';

import type { Model } from './model.js';

const dropGold = createRowStage(dialogTable, dialogTable, stripGold);

function omitConfidence({ rounds, ...dialog }: Prediction): Prediction {
  return { ...dialog, rounds: rounds.map(({ confidence, ...round }) => round) };
}

export interface PredictOptions extends DecodeOptions {
  /** Adds `confidence` to each round. */
  readonly confidence?: boolean | undefined;
}

/**
 * Yields one prediction per dialog, in input order. Gold states, acts and spans are removed from
 * the input unless the model is an oracle.
 */
export function predictDialogs(
  dialogs: RowInput<Dialog>,
  { spec, network, tagger, session }: Model,
  options: PredictOptions = {},
): Source<Batch<Prediction>> {
  if (options.acts && !network.predictsActs) {
    throw new InputError({
      cause: 'this model was not trained to predict dialog acts',
      remedy: 'Omit --acts, or train an edc recipe on a corpus with acts.',
    });
  }
  const decodeBatches = mapStage(async (batch: Batch<LabelledDialog>) => {
    const decoded = await network.decode(session, labelledTable.toRows(batch), options);
    return predictionTable.toBatch(options.confidence ? decoded : decoded.map(omitConfidence));
  });
  const source = toBatches(dialogTable, dialogs);
  const inputDialogs = network.oracle ? source : dropGold(source);
  return decodeBatches(
    labelDialogs(inputDialogs, { ontology: spec.ontology, ...spec.label, tagger }),
  );
}
