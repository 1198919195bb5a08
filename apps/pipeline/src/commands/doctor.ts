import { getCacheDirectory } from '@slotflow/core';
import { diagnose } from '@slotflow/tensor';

import { CheckFailedError } from '../outcomes.js';
import { createReporter } from '../reporter.js';
import { formatColumns, printLines } from '../summary.js';

export async function runDoctorCommand(): Promise<void> {
  const { checks, ready } = await diagnose({ onNote: createReporter().status });
  printLines(
    ...formatColumns([
      ...checks.map(({ name, ok, detail, remedy }) => [
        ok ? 'ok' : 'missing',
        name,
        ok ? detail : `${detail}. ${remedy}`,
      ]),
      ['ok', 'Cache', getCacheDirectory()],
    ]),
  );
  if (!ready)
    throw new CheckFailedError(
      'this machine cannot train or predict yet. Ingest, label, pack and score work without TensorFlow.',
      1,
    );
  printLines('', 'Ready to train.');
}
