/** The worker thread that prepares batches while the main thread is blocked in TensorFlow. */
import { workerData } from 'node:worker_threads';

import { serveStage } from '@slotflow/core';

import { type BatchPlan, createTrainingBatches } from './training-batches.js';

serveStage(createTrainingBatches(workerData as BatchPlan));
