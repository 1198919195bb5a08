/** Resolves the input paths to disk files, in a deterministic order. */
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

import {
  formatSystemError,
  hasCode,
  InputError,
  isJsonObject,
  type Manifest,
  MANIFEST_FILE,
  openCorpus,
  readOutputManifest,
  SPLITS,
} from '@slotflow/core';

import { parseSplitName } from '../split-names.js';
import { isHidden, parseListFileSplit, stripExtensions } from './file-names.js';

export interface DiskFile {
  readonly path: string;
  /**
   * The relative path, with `/` separators. Outputs and splits depend on `name`, never on `path`.
   */
  readonly name: string;
  readonly size: number;
}

/** One user-specified input path and its files. */
export interface DiskSource {
  readonly path: string;
  /** Prepended to file names and colliding ids. Empty if there is only one source. */
  readonly prefix: string;
  readonly isDirectory: boolean;
  readonly files: readonly DiskFile[];
  /** Names of hidden files and directories, and of Slotflow's outputs. These are never opened. */
  readonly hidden: readonly string[];
  /** Set for a directory that ingest wrote. */
  readonly manifest?: Manifest;
}

export async function findSources(inputPaths: string | readonly string[]): Promise<DiskSource[]> {
  const paths = typeof inputPaths === 'string' ? [inputPaths] : inputPaths;
  if (paths.length === 0) {
    throw new InputError({ cause: 'no input was named', remedy: 'Name a file or a directory.' });
  }
  const sources: DiskSource[] = [];
  const realPaths = new Set<string>();
  const prefixes = new Set<string>();
  for (const path of paths) {
    const realPath = await wrapDiskErrors(path, realpath(path));
    if (realPaths.size === realPaths.add(realPath).size) {
      throw new InputError({ file: path, cause: 'it is named twice', remedy: 'Name it once.' });
    }
    const stem = stripExtensions(basename(resolve(path)));
    let prefix = stem;
    for (let suffixNumber = 2; prefixes.has(prefix); suffixNumber++)
      prefix = `${stem}-${suffixNumber}`;
    prefixes.add(prefix);
    sources.push(await findSource(path, paths.length > 1 ? prefix : ''));
  }
  return sources;
}

/**
 * Lists every disk file that reading `paths` may open. Only `name` and content affect ingestion.
 */
export async function listInputs(
  paths: string | readonly string[],
): Promise<{ path: string; name: string }[]> {
  return (await findSources(paths)).flatMap((source) =>
    source.files.map(({ path, name }) => ({ path, name: qualifyName(source, name) })),
  );
}

export function qualifyName({ prefix }: DiskSource, name: string): string {
  return prefix ? `${prefix}:${name}` : name;
}

async function findSource(path: string, prefix: string): Promise<DiskSource> {
  const isDirectory = (await wrapDiskErrors(path, stat(path))).isDirectory();
  const directory = isDirectory ? path : dirname(path);
  const hidden: string[] = [];
  const statFiles = (names: string[], namePrefix = ''): Promise<DiskFile[]> =>
    Promise.all(names.map((name) => statDiskFile(join(directory, name), namePrefix + name)));

  if (isDirectory && (await isCorpusDirectory(path))) {
    const { manifest } = await openCorpus(path);
    const names = SPLITS.flatMap((split) => manifest.splits[split]?.files ?? []);
    const files = await statFiles([MANIFEST_FILE, ...names]);
    return { path, prefix, isDirectory, files, hidden, manifest };
  }
  // The enclosing directory sets the split only if its name is exactly a split name, unlike
  // my-test-run.
  const directoryName = basename(resolve(directory));
  const names = isDirectory
    ? await walkDirectory(path, '', hidden, [])
    : await listWithSplitFiles(path);
  const files = await statFiles(names, parseSplitName(directoryName) ? `${directoryName}/` : '');
  return { path, prefix, isDirectory, files, hidden };
}

/** Checks the manifest's keys, because other programs also write a manifest.json. */
async function isCorpusDirectory(directory: string): Promise<boolean> {
  const json: unknown = await readFile(join(directory, MANIFEST_FILE), 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  return isJsonObject(json) && 'formatVersion' in json && 'splits' in json;
}

/** Adds the sibling list files of MultiWOZ's data.json, which define its published splits. */
async function listWithSplitFiles(path: string): Promise<string[]> {
  const name = basename(path);
  if (stripExtensions(name) !== 'data') return [name];
  const siblings = await readdir(dirname(path)).catch(() => []);
  return [name, ...siblings.filter(parseListFileSplit).sort()];
}

async function walkDirectory(
  root: string,
  relativePrefix: string,
  hidden: string[],
  ancestors: string[],
  outputs = new Set<string>(),
): Promise<string[]> {
  const directory = join(root, relativePrefix);
  const realPath = await wrapDiskErrors(directory, realpath(directory));
  if (ancestors.includes(realPath)) return [];
  for (const name of await readOutputManifest(directory)) outputs.add(relativePrefix + name);
  const names: string[] = [];
  for (const entry of (await wrapDiskErrors(directory, readdir(directory))).sort()) {
    const [name, path] = [relativePrefix + entry, join(directory, entry)];
    if (isHidden(entry) || outputs.has(name)) hidden.push(name);
    else if (!(await wrapDiskErrors(path, stat(path))).isDirectory()) names.push(name);
    else
      for (const childName of await walkDirectory(
        root,
        `${name}/`,
        hidden,
        [...ancestors, realPath],
        outputs,
      ))
        names.push(childName);
  }
  return names;
}

async function statDiskFile(path: string, name: string): Promise<DiskFile> {
  const stats = await wrapDiskErrors(path, stat(path));
  if (stats.isFile()) return { path, name, size: stats.size };
  throw new InputError({
    file: path,
    cause: 'it is a pipe or a device, which cannot be read twice',
    remedy: 'Save its content to a file and name that.',
  });
}

function wrapDiskErrors<T>(path: string, operation: Promise<T>): Promise<T> {
  return operation.catch((error: unknown) => {
    throw createDiskError(path, error as Error);
  });
}

export function createDiskError(file: string, error: Error): InputError {
  return new InputError(
    hasCode(error, 'ENOENT', 'ENOTDIR')
      ? { file, cause: 'no such file or directory', remedy: 'Check the path.' }
      : {
          file,
          cause: `it cannot be read (${formatSystemError(error)})`,
          remedy: 'Check the path and its permissions.',
        },
  );
}
