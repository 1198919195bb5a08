/** The exports that need no Node module or global. */
export {
  type Column,
  type Columns,
  float32Array,
  int32,
  int32Array,
  list,
  optional,
  struct,
  text,
} from './columns.js';
export {
  type Act,
  actSchema,
  type Dialog,
  dialogSchema,
  dialogTable,
  dialogToJson,
  getRounds,
  type Span,
  spanSchema,
  type Speaker,
  SPEAKERS,
  type Split,
  SPLITS,
  stripGold,
  type Utterance,
  utteranceColumns,
} from './dialog.js';
export {
  formatFirstIssue,
  formatSystemError,
  hasCode,
  InputError,
  type InputProblem,
} from './errors.js';
export {
  createZipBombError,
  formatLimit,
  formatMegabytes,
  getMaxUnpackedBytes,
  LIMITS,
} from './limits.js';
export {
  type PredictedRound,
  type Prediction,
  predictionTable,
  roundsToJson,
} from './prediction.js';
export { escapeUnprintable, quoteText } from './printable.js';
export { createRowSource, readAllRows, type RowInput, toBatches } from './rows.js';
export {
  batchItems,
  concatSources,
  createSource,
  mapStage,
  type OpenOptions,
  type PassOptions,
  type Source,
  type Stage,
} from './source.js';
export { respellTimes } from './spelling/clock.js';
export { MULTIWOZ_SEPARATOR, parseMultiwozId, respellMultiwoz } from './spelling/multiwoz.js';
export { NUMBER_WORDS } from './spelling/number-words.js';
export { parseSpeaker } from './spelling/speakers.js';
export {
  DONTCARE,
  formatSlotLabel,
  getChangedSlots,
  hasCommonValue,
  isJsonObject,
  normalizeValue,
  parseStateTree,
  type SlotName,
  type SlotValue,
  type State,
  stateToTree,
  type StateTree,
  stateTreeSchema,
  toSlotKey,
} from './state.js';
export { type Batch, createRowStage, defineTable, type Table } from './table.js';
export { arrow } from '#platform';
