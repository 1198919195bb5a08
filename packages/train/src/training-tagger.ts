/** Applies the `tagger` option of `train` to the model's spec and the run's identity. */
import { createHash } from 'node:crypto';

import { type Batch, type Dialog, dialogTable, type Source } from '@slotflow/core';
import type { Tagger } from '@slotflow/label';
import type { ModelSpec, TrainedTagger } from '@slotflow/models';

export interface TaggerChoice {
  readonly spec: ModelSpec;
  readonly trainedTagger?: TrainedTagger;
  readonly externalTagger?: Tagger;
}

/** Returns `tagger` under the key for its kind, and a copy of `inputSpec` that records that kind. */
export function resolveTagger(
  inputSpec: ModelSpec,
  tagger: TrainedTagger | Tagger | undefined,
): TaggerChoice {
  const { externalTagger, ...spec } = inputSpec;
  if (!tagger) return { spec };
  if (!('tag' in tagger))
    return { spec: { ...spec, label: { ...spec.label, tagger: 'w2ner' } }, trainedTagger: tagger };
  const { tagger: taggerName, ...label } = spec.label ?? {};
  return { spec: { ...spec, label, externalTagger: true }, externalTagger: tagger };
}

/** Hashes the mentions that `tagger` finds in `dialogs`, so that a checkpoint of another tagger is not resumed. */
export async function hashMentions(
  tagger: Tagger,
  dialogs: Source<Batch<Dialog>>,
  signal?: AbortSignal,
): Promise<string> {
  const hash = createHash('sha256');
  for await (const batch of dialogs.open({ signal })) {
    const texts = dialogTable.toRows(batch).flatMap(({ turns }) => turns.map(({ text }) => text));
    for (const mentions of await tagger.tag(texts, signal)) hash.update(JSON.stringify(mentions));
  }
  return hash.digest('hex');
}
