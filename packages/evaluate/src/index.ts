export {
  checkCases,
  checkGeneratedCases,
  type CheckOptions,
  type PredictFunction,
} from './behavior/check-behavior.js';
export { formatCheckHeadline, formatChecks } from './behavior/format-checks.js';
export type { CaseFailure, CaseScore, CheckResult } from './behavior/score-cases.js';
export { type ChangedDialog, compare, type Comparison } from './compare.js';
export {
  evaluate,
  type Evaluation,
  type ScoredRound,
  type ScoredTurn,
  type SlotComparison,
  type WrongDialog,
} from './evaluate.js';
export { evaluateRun, type EvaluateRunOptions, type PlannedEvaluation } from './evaluate-run.js';
export { digestGold } from './gold-digest.js';
export type { ErrorKind } from './judge.js';
export type { JointScore, Metrics, SlotScore, ValueScore } from './metrics.js';
export { getMultiwozKey } from './multiwoz.js';
export { PROTOCOL_NAMES, type ProtocolName } from './protocols/table.js';
export type {
  HistoryPoint,
  LabelReport,
  NamedEvaluation,
  ReportInput,
  StageTime,
  Tag,
} from './report/input.js';
export { renderReport } from './report/render-report.js';
export type { Interval } from './resample.js';
export { findRunGold, type RunGoldOptions } from './run-gold.js';
export { score, type ScoreOptions } from './score.js';
export { type ActMetrics, type ActScore, scoreActs } from './score-acts.js';
export { scoreLearnedActs } from './score-learned-acts.js';
export { loadScoreOptions } from './score-options.js';
export {
  formatSweepCsv,
  readRunScores,
  summarizeRuns,
  type SweepRow,
  type SweptRun,
  tabulateSweep,
} from './sweep-summary.js';
export { formatComparison, formatHeadline, formatMetrics, formatScoreNotes } from './terminal.js';
export {
  readGoldStates,
  readPredictions,
  readVariants,
  type Variants,
} from '@slotflow/ingest/state-files';
