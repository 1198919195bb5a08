export { type TrainProgress } from './loop.js';
export { type History } from './run-state.js';
export { type ResolvedSettings, type TrainSettings, trainSettingsSchema } from './settings.js';
export { train, type TrainOptions, type TrainResult } from './train.js';
export { type TaggerOptions, type TaggerResult, trainTagger } from './train-tagger.js';
