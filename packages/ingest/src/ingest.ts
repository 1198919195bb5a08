import { appendFile, mkdir, mkdtempDisposable, readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import {
  type ArrowFileWriter,
  type Batch,
  createArrowFile,
  type Dialog,
  dialogTable,
  FORMAT_VERSION,
  formatSystemError,
  getRounds,
  InputError,
  type Manifest,
  MANIFEST_FILE,
  replaceBigints,
  type Split,
  type SplitEntry,
  SPLITS,
  writeJsonFile,
} from '@slotflow/core';

import { DialogBatcher } from './dialog-batcher.js';
import { InputReader, type ReadingHooks, type SourceEntry } from './input-reader.js';
import { type IngestSettingsInput, parseSettings } from './settings.js';

const REJECTED_FILE = 'rejected.jsonl';

/**
 * The outputs in rename order. The manifest is last, so a directory with a manifest is complete.
 */
const OUTPUTS = [...SPLITS, REJECTED_FILE, MANIFEST_FILE];

export interface IngestManifest extends Manifest {
  /** The files that contained dialogs, in reading order. */
  sources: SourceEntry[];
  /** Messages about assumptions and skipped input. */
  notes: string[];
  /** The number of records that `skipInvalid` skipped. */
  rejected: number;
}

export interface IngestOptions extends IngestSettingsInput, ReadingHooks {}

/** Writes `SPLIT/*.arrow` and `manifest.json` into `outDir`. If it fails, it writes nothing. */
export async function ingest(
  paths: string | readonly string[],
  outDir: string,
  { onNote, onReject, onProgress, signal, shards, ...settingsInput }: IngestOptions = {},
): Promise<IngestManifest> {
  const settings = parseSettings(settingsInput);
  await using stagingDirectory = await createStagingDirectory(outDir);
  const stagingPath = stagingDirectory.path;
  const rejectedFile = join(stagingPath, REJECTED_FILE);
  if (settings.skipInvalid) await writeFile(rejectedFile, '');
  const reader = new InputReader(paths, settings, {
    onNote,
    onProgress,
    signal,
    shards,
    async onReject(rejected) {
      await appendFile(rejectedFile, `${JSON.stringify(rejected, replaceBigints)}\n`);
      await onReject?.(rejected);
    },
  });
  const splits = await writeSplits(reader.readDialogs(), stagingPath, signal);
  const manifest: IngestManifest = {
    formatVersion: FORMAT_VERSION,
    splits,
    splitsDeclared: reader.splitsDeclared,
    sources: reader.sources,
    notes: reader.notes.getMessages(),
    rejected: reader.rejected,
  };
  await writeJsonFile(join(stagingPath, MANIFEST_FILE), manifest);
  const stagedNames = await readdir(stagingPath);
  for (const name of OUTPUTS.filter((outputName) => stagedNames.includes(outputName))) {
    await rename(join(stagingPath, name), join(outDir, name));
  }
  return manifest;
}

/**
 * Creates a temporary directory in `outDir`. Throws an InputError if an output already exists
 * there.
 */
async function createStagingDirectory(outDir: string): ReturnType<typeof mkdtempDisposable> {
  const createError = (cause: string): InputError =>
    new InputError({
      file: outDir,
      cause,
      remedy: 'Name a new or empty directory for the output.',
    });
  const throwWriteError = (error: Error): never => {
    throw createError(`it cannot be written (${formatSystemError(error)})`);
  };
  await mkdir(outDir, { recursive: true }).catch(throwWriteError);
  const existingOutputs = (await readdir(outDir).catch(throwWriteError)).filter((name) =>
    OUTPUTS.includes(name),
  );
  if (existingOutputs.length > 0)
    throw createError(`it already holds ${existingOutputs.join(', ')}`);
  // The name is hidden, so that ingesting a parent directory skips it.
  return mkdtempDisposable(join(outDir, '.ingest-')).catch(throwWriteError);
}

interface SplitOutput {
  readonly entry: SplitEntry;
  readonly batcher: DialogBatcher;
  readonly file: ArrowFileWriter<Dialog>;
}

/** Each split is batched separately, so its bytes do not depend on the dialogs of another split. */
async function writeSplits(
  dialogs: AsyncIterable<Dialog>,
  directory: string,
  signal: AbortSignal | undefined,
): Promise<Manifest['splits']> {
  const outputs = new Map<Split, SplitOutput>();
  const writeBatch = (output: SplitOutput, batch?: Batch<Dialog>): Promise<void> | undefined =>
    batch && output.file.write(batch);
  try {
    for await (const dialog of dialogs) {
      signal?.throwIfAborted();
      if (!outputs.has(dialog.split))
        outputs.set(dialog.split, await openSplitOutput(directory, dialog.split));
      const output = outputs.get(dialog.split)!;
      const rounds = getRounds(dialog);
      output.entry.dialogs++;
      output.entry.rounds += rounds.length;
      output.entry.labelledRounds += rounds.filter((round) => round.state).length;
      await writeBatch(output, output.batcher.add(dialog));
    }
    for (const output of outputs.values()) await writeBatch(output, output.batcher.flush());
  } finally {
    for (const { file } of outputs.values()) await file.close();
  }
  const writtenSplits = SPLITS.filter((split) => outputs.has(split));
  return Object.fromEntries(writtenSplits.map((split) => [split, outputs.get(split)!.entry]));
}

async function openSplitOutput(directory: string, split: Split): Promise<SplitOutput> {
  const name = `${split}/dialogs.arrow`;
  return {
    entry: { dialogs: 0, rounds: 0, labelledRounds: 0, files: [name] },
    batcher: new DialogBatcher(),
    file: await createArrowFile(join(directory, name), dialogTable),
  };
}
