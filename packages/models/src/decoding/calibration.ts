/**
 * Platt scaling: maps a model's raw confidence to the accuracy of predictions with that confidence.
 */
import { z } from 'zod';

export const calibrationSchema = z.object({ slope: z.number().positive(), intercept: z.number() });
export type Calibration = z.infer<typeof calibrationSchema>;

export const IDENTITY_CALIBRATION: Calibration = { slope: 1, intercept: 0 };

const EPSILON = 1e-7;
const NEWTON_STEPS = 50;
/**
 * The precision of a Gaussian prior at the identity, which keeps the fit finite when every
 * prediction is correct.
 */
const PRIOR_PRECISION = 2;
const MIN_SLOPE = 0.05;

function toLogit(probability: number): number {
  const clamped = Math.min(1 - EPSILON, Math.max(EPSILON, probability));
  return Math.log(clamped / (1 - clamped));
}

export function calibrateConfidence(confidence: number, { slope, intercept }: Calibration): number {
  return 1 / (1 + Math.exp(-(slope * toLogit(confidence) + intercept)));
}

export interface CalibrationSample {
  readonly confidence: number;
  readonly isCorrect: boolean;
}

/** Fits by damped Newton steps on the log loss. */
export function fitCalibration(samples: readonly CalibrationSample[]): Calibration {
  let [slope, intercept] = [0.5, 0];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [slopeGradient, interceptGradient] = [slope - 1, intercept].map(
      (v) => v * PRIOR_PRECISION,
    ) as [number, number];
    let [slopeCurvature, crossCurvature, interceptCurvature] = [
      PRIOR_PRECISION,
      0,
      PRIOR_PRECISION,
    ];
    for (const { confidence, isCorrect } of samples) {
      const logit = toLogit(confidence);
      const probability = calibrateConfidence(confidence, { slope, intercept });
      const [error, variance] = [probability - Number(isCorrect), probability * (1 - probability)];
      slopeGradient += error * logit;
      interceptGradient += error;
      slopeCurvature += variance * logit ** 2;
      crossCurvature += variance * logit;
      interceptCurvature += variance;
    }
    const determinant = slopeCurvature * interceptCurvature - crossCurvature ** 2;
    const slopeStep =
      (interceptCurvature * slopeGradient - crossCurvature * interceptGradient) / determinant;
    const interceptStep =
      (slopeCurvature * interceptGradient - crossCurvature * slopeGradient) / determinant;
    // A full step overshoots where the sigmoid is saturated.
    const damping = Math.max(1, Math.abs(slopeStep) / 0.1, Math.abs(interceptStep) / 0.5);
    slope = Math.max(MIN_SLOPE, slope - slopeStep / damping);
    intercept -= interceptStep / damping;
  }
  return { slope, intercept };
}
