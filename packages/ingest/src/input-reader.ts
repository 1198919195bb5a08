/** One pass over the input: converts records to final dialogs and collects statistics. */
import { type Dialog, getRounds, InputError, quoteText, type Split } from '@slotflow/core';

import { addCarryover, type Carryover, isChangesOnly, NO_CARRYOVER } from './changes-only.js';
import { DomainFilter } from './domain-filter.js';
import type { InputFile } from './files/input-file.js';
import { NameResolver } from './formats/field-names.js';
import type { FormatName } from './formats/table.js';
import { formatList, Notes } from './notes.js';
import { acceptsActsFile, parseDialogFile, type ParseResult } from './parse-dialog-file.js';
import { type RecordErrorData, toErrorData } from './record-error.js';
import { type DialogFile, scanInputs, type ScannedSource } from './scan-inputs.js';
import type { IngestSettings } from './settings.js';
import { readShardResults } from './shards.js';
import { readActFiles, readListFiles, UnmatchedIds } from './side-files.js';
import { SplitChooser } from './splits.js';
import { UniqueIds } from './unique-ids.js';

/** A record that `skipInvalid` skipped. */
export interface Rejected {
  /** The file's relative name. */
  readonly file: string;
  /** The location in the file, such as `line 12 (id "d7")`. */
  readonly record: string;
  readonly reason: string;
  readonly remedy: string;
  /** The record as parsed, a dialog's rows, or the text of a line that did not parse. */
  readonly data: unknown;
}

export interface SourceEntry {
  readonly name: string;
  readonly format: FormatName;
  /** The number of valid dialogs in the file, before filtering by `domains`. */
  dialogs: number;
}

export interface ReadingHooks {
  readonly onNote?: ((text: string) => void) | undefined;
  /** If this callback returns a promise, the reader awaits it. */
  readonly onReject?: ((rejected: Rejected) => unknown) | undefined;
  /** Reports progress in on-disk bytes. */
  readonly onProgress?: ((doneBytes: number, totalBytes: number) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
  /**
   * Receives the number of dialog files, runs `ingestShard`, and returns the shard directories in
   * order.
   */
  readonly shards?: ((files: number) => Promise<readonly string[]>) | undefined;
}

/** The number of removed values at which a changes-only file is rejected before its end. */
const EARLY_REJECTION_THRESHOLD = 200;

interface SideData {
  readonly lists: ReadonlyMap<string, Split>;
  readonly acts: ReadonlyMap<string, string>;
}

export class InputReader {
  readonly notes: Notes;
  readonly sources: SourceEntry[] = [];
  rejected = 0;
  private firstRejection: InputError | undefined;
  private readonly names: NameResolver;
  private readonly splits: SplitChooser;
  private readonly filter: DomainFilter | undefined;
  private readonly ids = new UniqueIds();
  private readonly unmatchedIds = new UnmatchedIds();
  private hasStoredHashSplits = false;
  private doneBytes = 0;
  private totalBytes = 0;

  constructor(
    private readonly paths: string | readonly string[],
    private readonly settings: IngestSettings,
    private readonly hooks: ReadingHooks,
  ) {
    this.notes = new Notes(hooks.onNote);
    this.filter = settings.domains && new DomainFilter(settings.domains);
    this.names = new NameResolver(settings);
    this.splits = new SplitChooser(settings, this.notes);
  }

  get splitsDeclared(): boolean {
    return this.splits.declared && !this.hasStoredHashSplits;
  }

  async *readDialogs(): AsyncGenerator<Dialog> {
    const { names, notes, settings } = this;
    const { signal } = this.hooks;
    const { format, encoding } = settings;
    const sources = await scanInputs(this.paths, { names, notes, signal, format, encoding });
    const files = sources.flatMap((source) => source.dialogFiles);
    for (const { file } of files) this.totalBytes += file.size;
    const shardDirectories = await this.hooks.shards?.(files.length);
    let fileNumber = 0;
    for (const source of sources) {
      if (source.manifest?.splitsDeclared === false && !settings.asSplit)
        this.hasStoredHashSplits = true;
      const { lists, acts } = await this.readSideFiles(source);
      for (const file of source.dialogFiles) {
        this.ids.startFile(file.fullName, source.prefix, file.columns);
        const results = shardDirectories
          ? readShardResults(shardDirectories, fileNumber++, notes)
          : parseDialogFile(
              { ...file, file: this.wrapWithProgress(file.file) },
              { settings, names, notes, acts },
            );
        yield* this.finalizeDialogs(file, results, lists);
      }
    }
    if (this.firstRejection && this.sources.every(({ dialogs }) => dialogs === 0)) {
      const { problem } = this.firstRejection;
      throw new InputError({
        ...problem,
        cause: `every record is invalid; in the first, ${problem.cause}`,
      });
    }
    const unmatchedIds = this.unmatchedIds.listIds();
    if (unmatchedIds.length > 0)
      notes.add(`Listed ids that no dialog has: ${formatList(unmatchedIds)}.`);
    this.filter?.finish([this.paths].flat().join(', '), notes);
    if (this.rejected > 0) notes.incrementCount('Invalid records skipped', this.rejected);
    notes.flush();
  }

  private async readSideFiles(source: ScannedSource): Promise<SideData> {
    const usesActs = source.dialogFiles.some(acceptsActsFile);
    for (const { file } of source.actFiles) {
      this.notes.addListItem(
        usesActs ? 'Acts files read' : 'Acts files that no format here uses',
        file.name,
      );
    }
    for (const { name } of source.listFiles)
      this.notes.addListItem('Id lists that define splits', name);
    return {
      lists: await readListFiles(source.listFiles, this.unmatchedIds),
      acts: await readActFiles(usesActs && !this.hooks.shards ? source.actFiles : []),
    };
  }

  /** Assigns each parsed dialog its split and unique id, which depend on the preceding dialogs. */
  private async *finalizeDialogs(
    dialogFile: DialogFile,
    results: AsyncIterable<ParseResult>,
    lists: SideData['lists'],
  ): AsyncGenerator<Dialog> {
    const { notes, settings } = this;
    const { file, fullName, format } = dialogFile;
    const entry = { name: fullName, format, dialogs: 0 };
    this.sources.push(entry);
    const assignSplit = this.splits.createAssigner(file, lists);
    let carryover = NO_CARRYOVER;
    let isEmpty = true;

    for await (const result of results) {
      isEmpty = false;
      this.unmatchedIds.markMatched('fault' in result ? result.id : result.draft.id);
      if ('fault' in result) {
        await this.rejectRecord(result.fault, dialogFile, result, result.id);
        continue;
      }
      const { draft: checkedDialog } = result;
      let dialog: Dialog;
      try {
        const split = assignSplit(checkedDialog, result.place);
        dialog = {
          id: this.ids.reserveId(checkedDialog.id, split),
          split,
          turns: checkedDialog.turns,
        };
      } catch (error) {
        await this.rejectRecord(toErrorData(error), dialogFile, result, checkedDialog.id);
        continue;
      }
      if (checkedDialog.mayHoldChanges && !settings.states)
        carryover = addCarryover(carryover, checkedDialog.turns);
      if (dialog.id !== checkedDialog.id)
        notes.incrementCount("Ids that another source had, now prefixed with their source's name");
      if (carryover.removedCount >= EARLY_REJECTION_THRESHOLD) rejectChangesOnly(file, carryover);
      entry.dialogs++;
      const filteredDialog = this.filter
        ? this.filter.filterDialog(dialog, checkedDialog.domains)
        : dialog;
      if (!filteredDialog) continue;
      const unlabelledCount = getRounds(filteredDialog).filter((round) => !round.state).length;
      if (unlabelledCount > 0) notes.incrementCount('Unlabelled rounds', unlabelledCount);
      yield filteredDialog;
    }
    if (isEmpty) {
      throw new InputError({
        file: file.label,
        cause: 'it has a header and no rows',
        remedy: 'Fill it or remove it.',
      });
    }
    rejectChangesOnly(file, carryover);
    this.hooks.onProgress?.((this.doneBytes += file.size), this.totalBytes);
  }

  /** Wraps `file` so that reading it reports progress and checks the abort signal. */
  private wrapWithProgress(file: InputFile): InputFile {
    const { onProgress, signal } = this.hooks;
    let maxFraction = 0;
    // Some files are read twice, but the reported progress must be monotonic.
    const onFraction = (fraction: number): void => {
      if (fraction <= maxFraction) return;
      maxFraction = Math.min(fraction, 1);
      onProgress?.(this.doneBytes + Math.floor(maxFraction * file.size), this.totalBytes);
    };
    return {
      ...file,
      async *readChunks() {
        for await (const chunk of file.readChunks(onFraction)) {
          signal?.throwIfAborted();
          yield chunk;
        }
      },
    };
  }

  private async rejectRecord(
    { reason, remedy, place: location }: RecordErrorData,
    { file, fullName }: DialogFile,
    { place: firstLocation, data }: ParseResult,
    id: string | undefined,
  ): Promise<void> {
    const record = `${location ?? firstLocation}${id ? ` (id ${quoteText(id)})` : ''}`;
    const problem = { file: file.label, record, cause: reason, remedy };
    if (!this.settings.skipInvalid) {
      throw new InputError({
        ...problem,
        remedy: `${remedy} Or pass --skip-invalid to leave such records out.`,
      });
    }
    this.firstRejection ??= new InputError(problem);
    this.rejected++;
    await this.hooks.onReject?.({ file: fullName, record, reason, remedy, data });
  }
}

function rejectChangesOnly(file: InputFile, carryover: Carryover): void {
  if (!isChangesOnly(carryover)) return;
  throw new InputError({
    file: file.label,
    cause: `${carryover.removedCount} of ${carryover.valueCount} values are absent from the next round, so the file may record only changes`,
    remedy: 'Pass --states changes if it does, or --states full if each state is complete.',
  });
}
