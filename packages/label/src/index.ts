export { type CorpusProfile, profileCorpus } from './augment/corpus-profile.js';
export {
  addGeneratedDialogs,
  type BehaviorOptions,
  isGeneratedDialog,
} from './augment/generate-dialogs.js';
export { type LanguagePack, languagePackSchema, listPackWords } from './augment/language-pack.js';
export { Counter } from './counter.js';
export { toConll, toSpanLines } from './exports.js';
export { fitOntology } from './fit-ontology.js';
export { getStem, listInflections } from './inflections.js';
export {
  getOrCreateTagger,
  labelDialogs,
  type LabelOptions,
  substituteAndLabel,
} from './label-dialogs.js';
export {
  LABEL_PATHS,
  type LabelFilesOptions,
  type LabelScores,
  readLabelled,
  readLabelScores,
  readOntology,
  writeLabelFiles,
} from './label-files.js';
export {
  type LabelSummary,
  type LabelTable,
  summarizeLabels,
  tabulateLabelScores,
} from './label-summary.js';
export { type LabelledDialog, labelledTable, type LabelledUtterance } from './labelled-dialog.js';
export { storedOntologySchema } from './migrate-ontology.js';
export {
  createSeenInTrainPredicate,
  isBooleanOrDontcare,
  type Ontology,
  type OntologySlot,
} from './ontology.js';
export { createOntologyMatcher } from './ontology-tagger.js';
export { PublicWordCounter } from './public-words.js';
export { createMarker } from './sampling.js';
export { toAsciiDigits } from './schema/digits.js';
export {
  findFormattedSpans,
  getRecognizedFormat,
  hasFormat,
  listNormalizedValues,
} from './schema/formats.js';
export {
  measureValueCoverage,
  type MentionScores,
  scoreMentions,
  type ValueCoverage,
} from './score-labels.js';
export { type LabelSettings, labelSettingsSchema } from './settings.js';
export { type SpanScore, SpanScorer, type SpanScores } from './span-scores.js';
export { type SubstituteOptions, substituteValues } from './substitute.js';
export { type Mention, removeOverlaps, type Tagger } from './tagger.js';
export { createWeakLabeller } from './weak-labels.js';
export { getWordKeys, splitWords, type Word } from './words.js';
