/** Reads the dialogs that command-line arguments name. */
import type { Batch, Dialog, Source } from '@slotflow/core';
import { readDialogs, type ReadOptions, resolveData } from '@slotflow/ingest';

import { withAbortSignal } from './abort-signal.js';
import type { Context } from './context.js';

/** Returns a local path for each of `names`, downloading those that are public corpora. */
export async function resolveLocalPaths(
  names: readonly string[],
  { reporter, signal }: Context,
): Promise<string[]> {
  const paths: string[] = [];
  for (const name of names) {
    const onProgress = (done: number, total: number): void =>
      reporter.progress('download', done, total);
    paths.push(await resolveData(name, { onNote: reporter.note, onProgress, signal }));
  }
  return paths;
}

/** Streams dialogs with no output directory, so rejected records and their reasons go to stderr. */
export async function streamDialogs(
  names: readonly string[],
  settings: ReadOptions,
  context: Context,
): Promise<Source<Batch<Dialog>>> {
  const { reporter, signal } = context;
  const dialogs = readDialogs(await resolveLocalPaths(names, context), {
    ...settings,
    onNote: reporter.note,
    onReject: ({ file, record, reason }) =>
      reporter.status(`Skipped ${file}, ${record}: ${reason}.`),
    onProgress: (done, total) => reporter.progress('read', done, total),
  });
  return withAbortSignal(dialogs, signal);
}
