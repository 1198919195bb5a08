/**
 * A shard parses every Nth file. It stores each note with the dialog that caused it, so that
 * merging the shards emits the same notes, in the same order, as an unsharded run.
 */
import { join } from 'node:path';

import {
  createSource,
  defineTable,
  readArrowFiles,
  replaceBigints,
  text,
  writeArrowFile,
} from '@slotflow/core';

import { NameResolver } from './formats/field-names.js';
import { Notes } from './notes.js';
import { acceptsActsFile, parseDialogFile, type ParseResult } from './parse-dialog-file.js';
import { scanInputs } from './scan-inputs.js';
import { type IngestSettingsInput, parseSettings } from './settings.js';
import { readActFiles } from './side-files.js';

/** The batch size is small, because one record may be several megabytes. */
const RESULTS_PER_BATCH = 16;

type LogEvent = ['add', string] | ['count', string, number, string] | ['list', string, string];

/** Each row is the JSON of `[ParseResult, LogEvent[]]`. */
const resultTable = defineTable<{ json: string }>({ json: text() });

class BufferedNotes extends Notes {
  readonly events: LogEvent[] = [];
  private readonly listedItems = new Set<string>();

  override add(note: string): void {
    this.events.push(['add', note]);
  }

  override incrementCount(label: string, amount = 1, example = ''): void {
    this.events.push(['count', label, amount, example]);
  }

  override addListItem(label: string, item: string): void {
    if (this.listedItems.size < this.listedItems.add(`${label}\n${item}`).size)
      this.events.push(['list', label, item]);
  }
}

function getResultsPath(directory: string, fileNumber: number): string {
  return join(directory, `${fileNumber}.arrow`);
}

export interface ShardOptions extends IngestSettingsInput {
  /** `index` is zero-based. */
  readonly shard: { readonly index: number; readonly count: number };
  readonly signal?: AbortSignal | undefined;
}

/**
 * Parses and validates one shard's files into `outDir`, for the `shards` option of `ingest` to
 * merge.
 */
export async function ingestShard(
  paths: string | readonly string[],
  outDir: string,
  { shard, signal, ...settingsInput }: ShardOptions,
): Promise<void> {
  const settings = parseSettings(settingsInput);
  const names = new NameResolver(settings);
  const { format, encoding, skipInvalid } = settings;
  let fileNumber = -1;
  for (const source of await scanInputs(paths, {
    names,
    notes: new Notes(),
    signal,
    format,
    encoding,
  })) {
    let acts: ReadonlyMap<string, string> | undefined;
    for (const file of source.dialogFiles) {
      if (++fileNumber % shard.count !== shard.index) continue;
      if (acceptsActsFile(file)) acts ??= await readActFiles(source.actFiles);
      const rows = createSource(async function* () {
        const notes = new BufferedNotes();
        for await (const result of parseDialogFile(file, {
          settings,
          names,
          notes,
          acts: acts ?? new Map(),
        })) {
          yield {
            json: JSON.stringify(
              [result, notes.events.splice(0)],
              skipInvalid ? replaceBigints : undefined,
            ),
          };
          if ('fault' in result && !skipInvalid) return;
        }
      });
      const batches = resultTable.batches(rows, RESULTS_PER_BATCH).open({ signal });
      await writeArrowFile(getResultsPath(outDir, fileNumber), resultTable, batches);
    }
  }
}

/**
 * Yields the parse results of file `fileNumber` from the shard `directories`, and replays their
 * notes.
 */
export async function* readShardResults(
  directories: readonly string[],
  fileNumber: number,
  notes: Notes,
): AsyncGenerator<ParseResult> {
  const path = getResultsPath(directories[fileNumber % directories.length]!, fileNumber);
  for await (const { json } of resultTable.rows(readArrowFiles([path], resultTable))) {
    const [result, events] = JSON.parse(json) as [ParseResult, LogEvent[]];
    for (const event of events) {
      if (event[0] === 'add') notes.add(event[1]);
      else if (event[0] === 'count') notes.incrementCount(event[1], event[2], event[3]);
      else notes.addListItem(event[1], event[2]);
    }
    yield result;
  }
}
