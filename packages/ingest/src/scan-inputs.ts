/**
 * Classifies every input file by content, so that an unknown format fails before parsing starts.
 */
import { posix } from 'node:path';

import { InputError, type Manifest, MANIFEST_FILE, SPLITS } from '@slotflow/core';

import { addPartitionColumns, concatenateParts, findDatasetDirectory } from './files/datasets.js';
import { type DiskFile, type DiskSource, findSources, qualifyName } from './files/disk-files.js';
import { isDialogFileName, isDocument, isHidden, parseListFileSplit } from './files/file-names.js';
import {
  cacheFirstChunk,
  gunzipFile,
  type InputFile,
  isGzipFile,
  openDiskFile,
  readHead,
  startsWithMagic,
} from './files/input-file.js';
import { EncodingError } from './files/text.js';
import { listZipMembers } from './files/zip.js';
import type { NameResolver } from './formats/field-names.js';
import { isRowFormat } from './formats/format.js';
import { type FormatName, FORMATS } from './formats/table.js';
import { formatList, type Notes } from './notes.js';
import {
  EmptyFileError,
  recogniseFile,
  UnrelatedContentError,
  WrongFormatError,
} from './recognise.js';
import { recogniseWorkbook } from './recognise-workbook.js';
import type { RecordReader } from './records/raw-record.js';
import { findSplitInPath } from './split-names.js';

export interface RecordFile {
  readonly file: InputFile;
  readonly read: RecordReader;
}

export interface DialogFile extends RecordFile {
  readonly format: FormatName;
  /** The file name, prefixed with the source name if there are several sources. */
  readonly fullName: string;
  /** The sorted column names of a table that has a header. */
  readonly columns?: string | undefined;
}

export interface ScannedSource {
  readonly prefix: string;
  readonly manifest: Manifest | undefined;
  readonly dialogFiles: DialogFile[];
  readonly listFiles: InputFile[];
  readonly actFiles: RecordFile[];
}

interface ScanOptions {
  readonly names: NameResolver;
  readonly notes: Notes;
  readonly format: FormatName | undefined;
  readonly encoding: string | undefined;
  readonly signal: AbortSignal | undefined;
}

export async function scanInputs(
  paths: string | readonly string[],
  options: ScanOptions,
): Promise<ScannedSource[]> {
  const diskSources = await findSources(paths);
  const scannedSources: ScannedSource[] = [];
  for (const source of diskSources) scannedSources.push(await scanSource(source, options));
  const sources = scannedSources.filter((source) => source.dialogFiles.length > 0);
  if (sources.length === 0) {
    throw new InputError({
      file: diskSources[0]!.path,
      cause: 'it holds no dialogs',
      remedy: 'Name the file or directory that holds the dialogs themselves.',
    });
  }
  // List and acts files passed as separate paths apply to every source.
  for (const { listFiles, actFiles } of scannedSources.filter(
    (source) => !sources.includes(source),
  )) {
    for (const source of sources) {
      source.listFiles.push(...listFiles);
      source.actFiles.push(...actFiles);
    }
  }
  options.notes.flush();
  return sources;
}

async function scanSource(source: DiskSource, options: ScanOptions): Promise<ScannedSource> {
  const { prefix, manifest } = source;
  const scanned: ScannedSource = { prefix, manifest, dialogFiles: [], listFiles: [], actFiles: [] };
  const skippedNames = [...source.hidden];
  for (const diskFile of source.files) {
    if (manifest && diskFile.name === MANIFEST_FILE) continue;
    const members = await unpackFile(diskFile);
    for (const rawFile of members) {
      options.signal?.throwIfAborted();
      const isExplicitPath = !source.isDirectory && rawFile.path !== undefined;
      // Check only the member's path within the archive, because the user may have passed a hidden
      // archive.
      const isSkipped =
        isHidden(rawFile.name.slice(diskFile.name.length)) || isDocument(rawFile.name);
      // A document passed as the only path is read, to report its error. With other paths, it is
      // assumed to be a glob match.
      const isRead = !isSkipped || (isExplicitPath && prefix === '');
      if (!isRead || !(await classifyFile(rawFile, isExplicitPath, source, scanned, options)))
        skippedNames.push(rawFile.name);
    }
  }
  for (const name of skippedNames) {
    // macOS adds a metadata file for every file that it zips, so report only the `__MACOSX`
    // directory.
    const displayName = name.replace(/(?<=__MACOSX)\/.*/s, '');
    options.notes.addListItem('Skipped as not dialogs', qualifyName(source, displayName));
  }
  const isEmpty =
    scanned.dialogFiles.length + scanned.listFiles.length + scanned.actFiles.length === 0;
  if (isEmpty && (source.isDirectory || prefix === '' || !isDocument(source.path))) {
    throw new InputError({
      file: source.path,
      cause:
        skippedNames.length > 0
          ? `it holds no dialogs, only ${formatList(skippedNames)}`
          : 'it is empty',
      remedy: 'Name the file or directory that holds the dialogs.',
    });
  }
  // Sort in the split order of an ingested directory, so that dialog order is the same before and
  // after `ingest`.
  const getSplitIndex = ({ file }: DialogFile): number =>
    SPLITS.indexOf(findSplitInPath(file.name) ?? 'train');
  const dialogFiles = mergeDatasets(scanned.dialogFiles, source, options.signal);
  return {
    ...scanned,
    dialogFiles: dialogFiles.sort((a, b) => getSplitIndex(a) - getSplitIndex(b)),
  };
}

async function unpackFile(diskFile: DiskFile): Promise<InputFile[]> {
  const file = openDiskFile(diskFile);
  if (isDocument(file.name)) return [file];
  const head = await readHead(file);
  return startsWithMagic(head, 'PK\x03\x04') || startsWithMagic(head, 'PK\x05\x06')
    ? listZipMembers(diskFile)
    : [file];
}

/** Adds the file to `scanned`. Returns false if it clearly contains no dialogs. */
async function classifyFile(
  rawFile: InputFile,
  isExplicitPath: boolean,
  source: DiskSource,
  scanned: ScannedSource,
  { names, notes, format, encoding }: ScanOptions,
): Promise<boolean> {
  const isGzipped = await isGzipFile(rawFile);
  const file = { ...(isGzipped ? gunzipFile(rawFile) : rawFile), encoding };
  if (parseListFileSplit(file.name)) {
    scanned.listFiles.push(file);
    return true;
  }
  try {
    // `format` does not apply to an ingested directory, which is no longer in its source format.
    const requiredFormat = source.manifest ? undefined : format;
    const tables =
      file.workbookSize === undefined
        ? [{ file, content: await recogniseFile(cacheFirstChunk(file), names, requiredFormat) }]
        : await recogniseWorkbook(file, names, notes, requiredFormat);
    for (const { file: table, content } of tables) {
      if (content.kind === 'acts') scanned.actFiles.push({ file: table, read: content.read });
      else {
        const read = addPartitionColumns(content.read, table.name);
        const fullName = qualifyName(source, table.name);
        scanned.dialogFiles.push({
          file: table,
          fullName,
          read,
          format: content.format,
          columns: content.columns,
        });
        if (content.linesAbove)
          notes.incrementCount('Lines above a header skipped', content.linesAbove);
      }
    }
    return true;
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof WrongFormatError || isExplicitPath)
      throw error;
    if (error instanceof EmptyFileError && findDatasetDirectory(file.name) !== undefined)
      return false;
    if (error instanceof UnrelatedContentError && /\.json$/i.test(file.name)) return false;
    if (isDialogFileName(file.name)) throw error;
    if (error instanceof EncodingError && (await hasDialogHeader(file, names))) throw error;
    return false;
  }
}

/** Whether undecodable text would be recognised. Every byte sequence is valid windows-1252. */
function hasDialogHeader(file: InputFile, names: NameResolver): Promise<boolean> {
  return recogniseFile({ ...file, encoding: 'windows-1252' }, names).then(
    () => true,
    () => false,
  );
}

/** Replaces the row-format part files of each dataset with one table, as a dialog may span parts. */
function mergeDatasets(
  files: readonly DialogFile[],
  source: DiskSource,
  signal: AbortSignal | undefined,
): DialogFile[] {
  const groups = Map.groupBy(files, (dialogFile) => {
    const { file, format } = dialogFile;
    const directory = isRowFormat(FORMATS[format]) ? findDatasetDirectory(file.name) : undefined;
    return directory === undefined
      ? dialogFile
      : `${format} ${findSplitInPath(file.name)} ${directory}`;
  });
  return [...groups.values()].map((parts) => {
    const first = parts[0]!;
    if (parts.length === 1) return first;
    const fullName = qualifyName(source, posix.join(findDatasetDirectory(first.file.name)!, '*'));
    return { ...concatenateParts(parts, signal), format: first.format, fullName };
  });
}
