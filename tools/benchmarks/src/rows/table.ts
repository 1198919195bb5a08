import type { Row } from '../row.js';
import { accurateEpoch } from './accurate.js';
import { edcEpoch } from './edc.js';
import { createIngestRow } from './ingest.js';
import { liveUtterance } from './live.js';
import { packEpoch } from './pack.js';
import { score } from './score.js';
import { trainingStep } from './step.js';

export const ROWS: Record<string, Row> = {
  'ingest-sgd': createIngestRow('SGD', 'sgd', 'sgd'),
  'ingest-multiwoz-tsv': createIngestRow('MultiWOZ (TSV, whole)', 'multiwoz-2.1-tsv', 'star'),
  'ingest-multiwoz-json': createIngestRow(
    'MultiWOZ (JSON, dev and test)',
    'multiwoz-2.1-json',
    'multiwoz',
  ),
  pack: packEpoch,
  step: trainingStep,
  edc: edcEpoch,
  accurate: accurateEpoch,
  live: liveUtterance,
  score,
};
