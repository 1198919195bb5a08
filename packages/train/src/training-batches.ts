import {
  type Batch,
  type Dialog,
  dialogTable,
  shuffle,
  type Source,
  type Stage,
} from '@slotflow/core';
import {
  addGeneratedDialogs,
  type BehaviorOptions,
  type CorpusProfile,
  labelDialogs,
  substituteAndLabel,
  substituteValues,
  type Tagger,
} from '@slotflow/label';
import { type ModelSpec, TRACKERS } from '@slotflow/models';
import type { PackedBatch } from '@slotflow/pack';

import type { ResolvedSettings } from './settings.js';

export interface BatchPlan {
  readonly spec: ModelSpec;
  readonly settings: ResolvedSettings;
  readonly seed: number;
  /**
   * Replaces the tagger that `spec.label` names. A plan with `tagger` cannot be sent to a worker.
   */
  readonly tagger?: Tagger;
  /** If undefined, no dialog is generated. */
  readonly profile?: CorpusProfile | undefined;
}

export function getBehaviorOptions({
  spec,
  settings,
  seed,
  profile,
}: BatchPlan): BehaviorOptions | undefined {
  if (!profile) return undefined;
  const { behaviors: probability, realLengths } = settings;
  const lexicon = TRACKERS[spec.tracker].getLexicon?.(spec.packing) ?? [];
  return { ontology: spec.ontology, profile, probability, seed, lexicon, realLengths };
}

/**
 * Shuffles, substitutes, generates, labels and packs dialogs. Batches depend only on the plan and
 * the epoch number.
 */
export function createTrainingBatches(plan: BatchPlan): Stage<Batch<Dialog>, Batch<PackedBatch>> {
  const { spec, settings, seed } = plan;
  const behaviors = getBehaviorOptions(plan);
  const { ontology, packing } = spec;
  const tracker = TRACKERS[spec.tracker];
  const lexicon = settings.substitution > 0 ? tracker.getLexicon?.(packing) : undefined;
  return (dialogs) => {
    const shuffled = dialogTable.batches(shuffle(dialogTable.rows(dialogs), seed));
    const { substitution: chance, realLengths } = settings;
    const augmentOptions = { ontology, chance, seed, lexicon, realLengths };
    const labelOptions = {
      ontology,
      ...spec.label,
      ...(plan.tagger && { tagger: plan.tagger }),
      hide: { share: settings.hideMentions, seed },
    };
    const appendGeneratedDialogs = (corpusDialogs: Source<Batch<Dialog>>): Source<Batch<Dialog>> =>
      behaviors ? addGeneratedDialogs(corpusDialogs, behaviors) : corpusDialogs;
    const labelled =
      labelOptions.tagger === 'w2ner'
        ? substituteAndLabel(appendGeneratedDialogs(shuffled), {
            ...augmentOptions,
            ...labelOptions,
          })
        : labelDialogs(
            appendGeneratedDialogs(substituteValues(shuffled, augmentOptions)),
            labelOptions,
          );
    const training = { seed, hideWords: settings.hideWords };
    return tracker.pack(labelled, { ontology, packing, training });
  };
}
