export { resolveBertFiles } from './bert/pretrained.js';
export { type Calibration, fitCalibration, IDENTITY_CALIBRATION } from './decoding/calibration.js';
export type { Entity, W2ner } from './decoding/w2ner/tagger.js';
export { edc } from './edc/edc.js';
export {
  MODEL_FILES,
  readModel,
  readModelSpec,
  saveModel,
  type TrainedModel,
} from './model-directory.js';
export { type ModelSpec, networkOf } from './model-spec.js';
export { onepass } from './onepass/onepass.js';
export type { OnepassSettings } from './onepass/settings.js';
export type {
  ConversationCache,
  Decoded,
  DecodedRound,
  DecodeOptions,
  Evidence,
  IncrementalDecoder,
  Network,
  SourceSpan,
  Tracker,
} from './tracker.js';
export type { UnsureSlot } from './tracker.js';
export { TRACKER_NAMES, type TrackerName, TRACKERS } from './trackers.js';
export { type W2nerSettings, w2nerSettingsSchema } from './w2ner/settings.js';
export { type TaggerSpec, type TrainedTagger } from './w2ner/spec.js';
export { readTagger, saveTagger, TAGGER_FILES } from './w2ner/tagger-files.js';
export { createTagging, loadTagger } from './w2ner/tagging.js';
export { prepareTaggerTraining, type TaggedText } from './w2ner/training.js';
export { getRecipeSettings, prepareWarmStart } from './warm-start.js';
