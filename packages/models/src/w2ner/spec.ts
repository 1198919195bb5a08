import { storedOntologySchema } from '@slotflow/label';
import type { HostTensors } from '@slotflow/tensor';
import { z } from 'zod';

import { pretrainedBertSchema } from '../bert/pretrained.js';
import { w2nerSettingsSchema } from './settings.js';

export const specSchema = z.object({
  settings: w2nerSettingsSchema,
  ontology: storedOntologySchema,
  encoder: pretrainedBertSchema,
});

/** The JSON-serializable definition of a W2NER tagger, excluding its weights. */
export type TaggerSpec = z.infer<typeof specSchema>;

export interface TrainedTagger {
  readonly spec: TaggerSpec;
  readonly weights: HostTensors;
}
