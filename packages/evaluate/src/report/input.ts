import type { CheckResult } from '../behavior/score-cases.js';
import type { Evaluation } from '../evaluate.js';

export interface HistoryPoint {
  readonly step: number;
  readonly epoch: number;
  readonly loss: number;
  /** The strict JGA in [0, 1]. Present only at steps where dev was scored. */
  readonly devJga?: number | undefined;
}

export interface StageTime {
  readonly name: string;
  readonly seconds: number;
  readonly cached: boolean;
}

export interface NamedEvaluation {
  readonly name: string;
  readonly evaluation: Evaluation;
}

/** A tagged `[start, end)` span of a text, in UTF-16 code units. */
export interface Tag {
  readonly start: number;
  readonly end: number;
  readonly type: string;
}

export interface LabelReport {
  /** The first row of each table is its header. */
  readonly tables: readonly {
    readonly title: string;
    readonly rows: readonly (readonly string[])[];
  }[];
  /** Utterances to show with their tags. */
  readonly examples: readonly string[];
  /**
   * Sorted, non-overlapping tags, keyed by utterance text. They are also displayed in the incorrect
   * dialogs.
   */
  readonly tags: ReadonlyMap<string, readonly Tag[]>;
}

export interface ReportInput {
  readonly title: string;
  /** The evaluation named `test`, or else the first, is selected when the page loads. */
  readonly evaluations: readonly NamedEvaluation[];
  /** Caveats about the model, displayed beside each score, such as `oracle`. */
  readonly caveats?: readonly string[] | undefined;
  readonly history?: readonly HistoryPoint[] | undefined;
  readonly stages?: readonly StageTime[] | undefined;
  readonly labels?: LabelReport | undefined;
  readonly checks?: CheckResult | undefined;
  readonly facts?: Readonly<Record<string, string>> | undefined;
  readonly notes?: readonly string[] | undefined;
}
