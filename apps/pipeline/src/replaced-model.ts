import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

import { readJsonFile } from '@slotflow/core';
import type { Digests, Reporter } from '@slotflow/runner';
import { z } from 'zod';

import { FILES } from './stages/files.js';
import type { Splits } from './stages/splits.js';
import { digestTrainData, MODEL_OUTPUTS } from './stages/train.js';

const trainingSchema = z.object({ trainDigest: z.string().optional() });
const runSchema = z.object({
  data: z.array(z.string()),
  inputs: z.record(z.string(), z.string()),
  training: trainingSchema,
});

/**
 * Warns if the model in `outputDirectory` was trained on data other than `splits`. If its record
 * has no `trainDigest`, the digests of its input files are compared with `inputs`.
 */
export async function warnIfReplacingModel(
  outputDirectory: string,
  splits: Splits,
  reporter: Reporter,
  inputs?: Digests,
): Promise<void> {
  if (!MODEL_OUTPUTS.some((name) => existsSync(join(outputDirectory, name)))) return;
  const readRecord = <T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> =>
    readJsonFile(join(outputDirectory, name), schema, '').catch(() => undefined);
  const run = await readRecord(FILES.run, runSchema);
  const { trainDigest } = run?.training ?? (await readRecord(FILES.training, trainingSchema)) ?? {};
  let isSameData: boolean | undefined;
  if (trainDigest) isSameData = trainDigest === digestTrainData(splits);
  else if (run && inputs) {
    isSameData = isDeepStrictEqual(
      new Set(Object.values(run.inputs)),
      new Set(Object.values(inputs)),
    );
  }
  if (isSameData) return;
  const origin = run ? ` (${run.data.join(', ')})` : '';
  reporter.note(
    `This run replaces ${join(outputDirectory, FILES.model)}, which ${isSameData === false ? 'was' : 'may have been'} trained on other data${origin}. To keep it, use another --out.`,
  );
}
