import { type Batch, createSource, type Dialog, type Source, type Split } from '@slotflow/core';

import { DialogBatcher } from './dialog-batcher.js';
import { InputReader, type ReadingHooks } from './input-reader.js';
import { type IngestSettingsInput, parseSettings } from './settings.js';

export interface ReadOptions extends IngestSettingsInput, Omit<ReadingHooks, 'signal' | 'shards'> {
  /** Selects one split. Default: every dialog. */
  readonly split?: Split | undefined;
  /** Called at the end of a pass, when `splitsDeclared` is known. */
  readonly onEnd?: ((input: { splitsDeclared: boolean }) => void) | undefined;
}

/**
 * Streams the dialogs of files, directories and archives, in input order. Each pass rereads the
 * input.
 */
export function readDialogs(
  paths: string | readonly string[],
  { split, onNote, onReject, onProgress, onEnd, ...settingsInput }: ReadOptions = {},
): Source<Batch<Dialog>> {
  const settings = parseSettings(settingsInput);
  return createSource(async function* ({ signal }) {
    const reader = new InputReader(paths, settings, { onNote, onReject, onProgress, signal });
    const batcher = new DialogBatcher();
    for await (const dialog of reader.readDialogs()) {
      signal?.throwIfAborted();
      const batch = !split || dialog.split === split ? batcher.add(dialog) : undefined;
      if (batch) yield batch;
    }
    const lastBatch = batcher.flush();
    if (lastBatch) yield lastBatch;
    onEnd?.({ splitsDeclared: reader.splitsDeclared });
  });
}
