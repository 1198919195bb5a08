import type { Tuning } from '@slotflow/tensor';

import { createBertTuning } from '../bert/bert.js';
import { BACKBONE } from './backbone.js';
import type { NetworkConfig } from './settings.js';

/**
 * Matches the hidden layers' weight matrices. Embedding tables and output layers train better with
 * Adam.
 */
const HIDDEN_WEIGHT_PATTERN = /^(?!keepOrNone|start\.recency).*\.weight$/;
/**
 * Muon's overhead is independent of the batch size. Below `batchTokens`, the overhead cancels its
 * speedup.
 */
const AUTO_MUON = { batchTokens: 1200, rate: 2 };

export function createTuning({ packing, settings: { tuning, muonRate } }: NetworkConfig): Tuning {
  const getBackboneTuning = createBertTuning(BACKBONE, tuning);
  const autoRate = packing.batchTokens >= AUTO_MUON.batchTokens ? AUTO_MUON.rate : 0;
  const rate = muonRate === 'auto' ? autoRate : muonRate;
  return (name) =>
    getBackboneTuning(name) ??
    (rate > 0 && HIDDEN_WEIGHT_PATTERN.test(name) ? { muon: true, rate } : undefined);
}
