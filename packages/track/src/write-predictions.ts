import { createWriteStream } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';

import {
  type Batch,
  createSource,
  formatSystemError,
  InputError,
  type Prediction,
  predictionTable,
  quoteText,
  replaceFile,
  roundsToJson,
  type RowInput,
  type Source,
  toBatches,
  writeArrowFile,
} from '@slotflow/core';

type Writer = (file: string, predictions: Source<Batch<Prediction>>) => Promise<void>;

async function* formatJsonObject(predictions: AsyncIterable<Prediction>): AsyncGenerator<string> {
  let separator = '';
  yield '{';
  for await (const prediction of predictions) {
    yield `${separator}\n${JSON.stringify(prediction.id)}:${roundsToJson(prediction)}`;
    separator = ',';
  }
  yield '\n}\n';
}

async function* formatJsonLines(predictions: AsyncIterable<Prediction>): AsyncGenerator<string> {
  for await (const prediction of predictions) {
    yield `{"id":${JSON.stringify(prediction.id)},"rounds":${roundsToJson(prediction)}}\n`;
  }
}

const WRITERS = new Map<string, Writer>([
  [
    '.json',
    (file, source) =>
      pipeline(predictionTable.rows(source), formatJsonObject, createWriteStream(file)),
  ],
  [
    '.jsonl',
    (file, source) =>
      pipeline(predictionTable.rows(source), formatJsonLines, createWriteStream(file)),
  ],
  ['.arrow', (file, source) => writeArrowFile(file, predictionTable, source)],
]);

/**
 * Streams predictions to a `.json`, `.jsonl` or `.arrow` file, and replaces `file` atomically.
 * `onComplete` receives the complete temporary file before the rename. Returns the number of
 * dialogs and rounds written.
 */
export async function writePredictions(
  file: string,
  predictions: RowInput<Prediction>,
  signal?: AbortSignal,
  onComplete?: (temporaryFile: string) => Promise<void>,
): Promise<{ dialogs: number; rounds: number }> {
  const writeFormat = WRITERS.get(extname(file).toLowerCase());
  if (!writeFormat) {
    throw new InputError({
      file,
      cause: 'its extension is not a supported prediction format',
      remedy: `Use one of the extensions ${[...WRITERS.keys()].join(', ')}.`,
    });
  }
  const ids = new Set<string>();
  let rounds = 0;
  const validatedBatches = createSource(async function* () {
    for await (const batch of toBatches(predictionTable, predictions).open({ signal })) {
      for (const prediction of predictionTable.toRows(batch)) {
        if (ids.has(prediction.id)) throw createDuplicateIdError(file, prediction.id);
        ids.add(prediction.id);
        rounds += prediction.rounds.length;
      }
      yield batch;
    }
  });
  const isDirectory = await stat(file).then(
    (stats) => stats.isDirectory(),
    () => false,
  );
  const pathError = isDirectory
    ? 'it is a directory'
    : await mkdir(dirname(file), { recursive: true }).then(
        () => undefined,
        (error: Error) => `its parent directory cannot be created (${formatSystemError(error)})`,
      );
  if (pathError)
    throw new InputError({ file, cause: pathError, remedy: 'Specify another output file.' });
  await replaceFile(file, async (temporaryFile) => {
    await writeFormat(temporaryFile, validatedBatches);
    await onComplete?.(temporaryFile);
  });
  return { dialogs: ids.size, rounds };
}

function createDuplicateIdError(file: string, id: string): InputError {
  return new InputError({
    file,
    record: `id ${quoteText(id)}`,
    cause: 'two dialogs have this id, so their predictions would be ambiguous',
    remedy: 'Choose one split with --split.',
  });
}
