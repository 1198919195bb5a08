/** Measures the calibration of per-round confidence. */
import type { DialogVerdict } from './judge.js';

const BIN_COUNT = 10;
const COVERAGE_STEPS = 20;

export interface Calibration {
  /**
   * Expected calibration error: the mean absolute difference between confidence and JGA, over ten
   * equal-width bins.
   */
  readonly error: number;
  /** JGA on the fraction `coverage` of the rounds whose confidence is at least `confidence`. */
  readonly byCoverage: readonly {
    readonly coverage: number;
    readonly confidence: number;
    readonly jga: number;
  }[];
}

/** Uses the labelled rounds that have a confidence. Returns undefined if there are none. */
export function computeCalibration(dialogs: readonly DialogVerdict[]): Calibration | undefined {
  const rounds = dialogs.flatMap(({ prediction, rounds: verdicts }) =>
    verdicts.flatMap(({ number, correct }) => {
      const confidence = prediction?.rounds[number - 1]?.confidence;
      return confidence === undefined ? [] : [{ confidence, correct: Number(correct) }];
    }),
  );
  if (rounds.length === 0) return undefined;
  rounds.sort((a, b) => b.confidence - a.confidence);
  const binErrors = new Float64Array(BIN_COUNT);
  const byCoverage: Calibration['byCoverage'][number][] = [];
  let [correctCount, step] = [0, 0];
  rounds.forEach(({ confidence, ...round }, index) => {
    binErrors[Math.min(BIN_COUNT - 1, Math.floor(confidence * BIN_COUNT))]! +=
      confidence - round.correct;
    correctCount += round.correct;
    const coverageStep = Math.floor(((index + 1) * COVERAGE_STEPS) / rounds.length);
    // A threshold cannot separate rounds of equal confidence.
    if (coverageStep === step || rounds[index + 1]?.confidence === confidence) return;
    step = coverageStep;
    byCoverage.push({
      coverage: (index + 1) / rounds.length,
      confidence,
      jga: correctCount / (index + 1),
    });
  });
  return {
    error: binErrors.reduce((sum, gap) => sum + Math.abs(gap), 0) / rounds.length,
    byCoverage,
  };
}
