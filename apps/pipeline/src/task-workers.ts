import type { Context } from './context.js';

/** Runs one task, writing its outputs into `out`. `input` is deserialized from JSON. */
type TaskWorker = (input: never, out: string, context: Context) => Promise<void>;

/** The worker of each task kind, loaded on demand. */
export const TASK_WORKERS: Record<string, () => Promise<TaskWorker>> = {
  run: async () => (await import('./sweep/run-task.js')).runTask,
  label: async () => (await import('./stages/label.js')).runLabelTask,
  ingest: async () => (await import('./stages/ingest.js')).runIngestTask,
  predict: async () => (await import('./stages/predict-to-file.js')).runPredictTask,
};
