import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** SHA-256 digests by relative file name. */
export type Digests = Readonly<Record<string, string>>;

/** A directory of stage outputs, with the digest of each file. */
export interface HashedDirectory {
  readonly path: string;
  readonly files: Digests;
}

export async function digestFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 2 ** 20 }), hash);
  return hash.digest('hex');
}

export function digestJson(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** Returns whether the relative path `name` equals or is nested under one of `prefixes`. */
export function isPathUnder(name: string, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => name === prefix || name.startsWith(`${prefix}/`));
}

export async function scanDirectory(
  path: string,
  filter: (name: string) => boolean = () => true,
): Promise<HashedDirectory> {
  const entries = await readdir(path, { recursive: true, withFileTypes: true });
  const names = entries
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(path, join(entry.parentPath, entry.name)))
    .filter(filter)
    .sort();
  const files: Record<string, string> = {};
  for (const name of names) files[name] = await digestFile(join(path, name));
  return { path, files };
}

/** Returns the directory with only the files under `prefixes`. */
export function selectFiles(
  { path, files }: HashedDirectory,
  ...prefixes: string[]
): HashedDirectory {
  return {
    path,
    files: Object.fromEntries(
      Object.entries(files).filter(([name]) => isPathUnder(name, prefixes)),
    ),
  };
}

/** Lists the top-level names in `directories`. Subdirectory names end with `/`. */
export function listTopLevelNames(directories: readonly HashedDirectory[]): string[] {
  const names = directories.flatMap(({ files }) => Object.keys(files));
  return [...new Set(names.map((name) => name.replace(/\/.*/, '/')))];
}
