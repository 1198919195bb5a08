import { z } from 'zod';

const historySchema = z.array(
  z.object({
    step: z.int(),
    /** Completed epochs, including the fractional part. */
    epoch: z.number(),
    /** The mean training loss since the previous history point. */
    loss: z.number(),
    /** Strict JGA on dev, if dev was evaluated at this point. */
    devJga: z.number().optional(),
    devLoss: z.number().optional(),
    /** Teacher-forced token accuracy on dev, for a generative tracker. */
    devAccuracy: z.number().optional(),
    /** A tagger's span F1. */
    devF1: z.number().optional(),
    /** The process's resident set size in MiB. */
    megabytes: z.number(),
  }),
);
export type History = z.infer<typeof historySchema>;

export type DevMetrics = Pick<History[number], 'devJga' | 'devLoss' | 'devAccuracy' | 'devF1'>;

export const runStateSchema = z.object({
  epoch: z.int(),
  /** The number of completed batches in this epoch. */
  cursor: z.int(),
  step: z.int(),
  rounds: z.int(),
  tokens: z.int(),
  padding: z.int(),
  /** The sum and count of losses since the last history point. */
  lossSum: z.number(),
  lossSteps: z.int(),
  history: historySchema,
  /** Whether the dev evaluation for the last history point is pending. */
  checkIsDue: z.boolean().default(false),
  /** The step and score of the best dev evaluation so far. */
  best: z.object({ step: z.int(), merit: z.number() }).optional(),
});

/** A run's progress. This state and the session's variables are sufficient to resume. */
export type RunState = z.infer<typeof runStateSchema>;

export function createInitialState(): RunState {
  const counts = { epoch: 0, cursor: 0, step: 0, rounds: 0, tokens: 0, padding: 0 };
  return { ...counts, lossSum: 0, lossSteps: 0, history: [], checkIsDue: false };
}
