import {
  type Batch,
  createRandom,
  createRowStage,
  type Dialog,
  dialogTable,
  InputError,
  mapStage,
  type RowInput,
  type Source,
  toBatches,
} from '@slotflow/core';

import { type LabelledDialog, labelledTable } from './labelled-dialog.js';
import type { Ontology } from './ontology.js';
import { createOntologyTagger } from './ontology-tagger.js';
import { createMarker } from './sampling.js';
import type { LabelSettings } from './settings.js';
import type { SubstituteOptions } from './substitute.js';
import type { Tagger } from './tagger.js';
import { createWeakLabeller, type WeakLabels } from './weak-labels.js';

const TAGGERS: Record<LabelSettings['tagger'], (ontology: Ontology) => Tagger> = {
  ontology: createOntologyTagger,
  w2ner() {
    throw new InputError({
      cause: 'the w2ner tagger has to be trained before it can tag',
      remedy: 'Pass the tagger that `loadTagger` returns, or set label.tagger to "ontology".',
    });
  },
  none: () => ({ tag: async (texts) => texts.map(() => []) }),
};

/** Returns `tagger`, or creates the built-in tagger with that name if it needs no training. */
export function getOrCreateTagger({ ontology, tagger = 'ontology' }: LabelOptions): Tagger {
  return typeof tagger === 'string' ? TAGGERS[tagger](ontology) : tagger;
}

export interface LabelOptions {
  readonly ontology: Ontology;
  /** A tagger, or the name of a built-in tagger. Default `ontology`. */
  readonly tagger?: Tagger | LabelSettings['tagger'];
  /** Whether only a mention that is new to the dialog marks a round. Default true. */
  readonly sampling?: boolean;
  /** For training: the fraction of mentions to drop, which simulates unseen values. */
  readonly hide?: { readonly share: number; readonly seed: number };
}

/**
 * Adds mentions and round marks to `dialogs`. Both depend only on the text, never on gold labels.
 */
export function labelDialogs(
  dialogs: RowInput<Dialog>,
  options: LabelOptions,
): Source<Batch<LabelledDialog>> {
  const tagger = getOrCreateTagger(options);
  return mapStage(async (batch: Batch<Dialog>, { epoch = 0, signal }) => {
    const rows = dialogTable.toRows(batch);
    const tags = await tagger.tag(
      rows.flatMap(({ turns }) => turns.map(({ text }) => text)),
      signal,
    );
    let tagIndex = 0;
    return labelledTable.toBatch(
      rows.map((dialog) =>
        markRounds({ dialog, mentions: dialog.turns.map(() => tags[tagIndex++]!) }, options, epoch),
      ),
    );
  })(toBatches(dialogTable, dialogs));
}

/**
 * Substitutes values and adds the weak labels that W2NER is trained on, to train a tracker that
 * will read W2NER's tags. Unlike ontology matches, weak labels cover synthetic names, and they need
 * no inference.
 */
export function substituteAndLabel(
  dialogs: RowInput<Dialog>,
  options: SubstituteOptions & Omit<LabelOptions, 'tagger'>,
): Source<Batch<LabelledDialog>> {
  const makeLabels = createWeakLabeller(options);
  return createRowStage(dialogTable, labelledTable, (dialog, { epoch = 0 }) =>
    markRounds(makeLabels(dialog, epoch), options, epoch),
  )(toBatches(dialogTable, dialogs));
}

function markRounds(
  { dialog, mentions: tags }: WeakLabels,
  { sampling = true, hide }: LabelOptions,
  epoch: number,
): LabelledDialog {
  const random = hide && createRandom(hide.seed, epoch, dialog.id, 'mentions');
  const markRound = createMarker(sampling);
  const turns = dialog.turns.map((turn, index) => {
    const mentions = tags[index]!.filter(() => !random?.chance(hide!.share));
    const { speaker, text, state, acts, spans } = turn;
    return { speaker, text, state, acts, spans, mentions, marks: markRound(speaker, mentions) };
  });
  return { ...dialog, turns };
}
