export { type Budget, groupByBudget } from './budget.js';
export { type Coverage, measureCoverage } from './coverage.js';
export {
  createWindows,
  type DialogWindow,
  type EncodedUtterance,
  getMaxSpanLength,
  getMaxUtteranceTokens,
  type WindowRound,
} from './dialog-window.js';
export { createGrounders, type Grounding, type TokenSpan } from './grounding.js';
export { packInputs } from './inputs.js';
export { inspectDialogs, type Inspection, type InspectOptions } from './inspection.js';
export { createBytePairLexicon, createSubwordLexicon } from './lexicon.js';
export { type SpanReader, spanReaders } from './occurrences.js';
export { batchWindows, packDialogs, type PackOptions } from './pack-dialogs.js';
export {
  formatPackNotes,
  getPackPath,
  PACK_PATHS,
  type PackCountsBySplit,
  type PackFilesOptions,
  readPackCounts,
  writePackFiles,
} from './pack-files.js';
export {
  type Feeds,
  feedsOf,
  type PackCounts,
  type PackedBatch,
  packedTable,
  type PackedTensor,
  toVectorTensors,
} from './packed-batch.js';
export { fitPacking, type Packing, packingSchema } from './packing.js';
export { formatSlotText, formatValueText, listCandidates, UNSET } from './rounds/candidates.js';
export { packRounds, RoundPacker } from './rounds/round-packer.js';
export type { RoundWindow } from './rounds/round-windows.js';
export { roundSettingsSchema } from './rounds/settings.js';
export { type PackSettings, packSettingsSchema } from './settings.js';
export {
  createSubwordTokenizer,
  selectPretrainedParts,
  type Subwords,
  subwordsSchema,
  type SubwordTokenizer,
} from './subwords.js';
export { FIRST_LISTED, getFirstSpanColumn, KEEP, NONE, optionsOf } from './targets.js';
export {
  createWordTokenizer,
  encodeCharNgrams,
  NGRAM_BUCKET_COUNT,
  type Token,
  type Tokenizer,
} from './tokenizer.js';
export {
  type BytePairs,
  type BytePairTokenizer,
  createBytePairTokenizer,
  EOS,
} from './tree/byte-pairs.js';
export { type DesignCost, estimateCosts } from './tree/cost.js';
export { Grammar, type Sequence } from './tree/grammar.js';
export {
  createDecoderTensors,
  createEncoderTensors,
  type DecoderTree,
} from './tree/lean-layout.js';
export { getActPath, getTrainingActs } from './tree/normalization.js';
export { packSamples, packTrees, type TreePackOptions } from './tree/pack-trees.js';
export { PrefixTree } from './tree/prefix-tree.js';
export { createRestorer, type Restorer } from './tree/restoring.js';
export {
  createSamples,
  createSequences,
  fitsSample,
  type Query,
  type Sample,
} from './tree/samples.js';
export { type TreeSettings, treeSettingsSchema } from './tree/settings.js';
export { getLevels, type Path, type Task } from './tree/tree.js';
export { fitTreePacking, type TreePacking, treePackingSchema } from './tree/tree-packing.js';
export { type Segment, splitUtterance } from './utterance-segments.js';
export { SHARED_SUBWORD } from './word-alignment.js';
