import type { LabelSettings, Ontology } from '@slotflow/label';

import { supportLongUtterances } from './decoding/long-utterances.js';
import type { Network } from './tracker.js';
import { type TrackerName, TRACKERS } from './trackers.js';

/** The definition of a model, excluding its weights, as plain JSON. */
export interface ModelSpec {
  readonly tracker: TrackerName;
  readonly ontology: Ontology;
  /** The result of the tracker's `fit`. */
  readonly packing: unknown;
  /** The tracker's model settings. Omitted settings use their defaults. */
  readonly model?: unknown;
  readonly label?: Partial<Pick<LabelSettings, 'tagger' | 'sampling'>>;
  /**
   * Set if training used a caller-supplied `Tagger`, which is not stored and must be supplied again
   * on load.
   */
  readonly externalTagger?: true | undefined;
}

export function networkOf({ tracker, ontology, packing, model = {} }: ModelSpec): Network {
  const trackerType = TRACKERS[tracker];
  return supportLongUtterances(
    trackerType.network(ontology, packing, trackerType.modelSchema.parse(model)),
  );
}
