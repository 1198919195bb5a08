/** Resolves the `--data` argument to a path, and downloads a public corpus on first use. */
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

import {
  fetchWithProxy,
  getCacheDirectory,
  InputError,
  replaceFile,
  withLock,
} from '@slotflow/core';

import type { DiskFile } from './files/disk-files.js';
import { openDiskFile, readHead, startsWithMagic } from './files/input-file.js';
import { listZipMembers } from './files/zip.js';
import { PUBLIC_CORPORA, type PublicCorpus } from './public-corpora.js';
import { streamJson } from './records/json-stream.js';

const DEFAULT_BASE_URL = 'https://raw.githubusercontent.com';

export interface ResolveOptions {
  readonly onNote?: ((text: string) => void) | undefined;
  /** `totalBytes` is an estimate until the last file has started. */
  readonly onProgress?: ((doneBytes: number, totalBytes: number) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Returns `nameOrPath` if it exists, or else the cache directory of the public corpus with that
 * name.
 */
export async function resolveData(
  nameOrPath: string,
  options: ResolveOptions = {},
): Promise<string> {
  if (existsSync(nameOrPath)) return nameOrPath;
  const name = nameOrPath.toLowerCase();
  if (!Object.hasOwn(PUBLIC_CORPORA, name)) {
    throw new InputError({
      file: nameOrPath,
      cause: 'no such file or directory',
      remedy: `Check the path, or name a public corpus: ${Object.keys(PUBLIC_CORPORA).join(', ')}.`,
    });
  }
  const corpus = PUBLIC_CORPORA[name]!;
  options.onNote?.(
    `${name} is from ${corpus.repository}. Licence: ${corpus.licence}. Cite: ${corpus.citation}.`,
  );
  // `name` is the last path segment, because that segment prefixes ids when sources collide.
  const directory = getCacheDirectory('corpora', corpus.revision.slice(0, 12), name);
  if (existsSync(directory)) return directory;
  await withLock(
    directory,
    async () => existsSync(directory) || downloadCorpus(corpus, directory, options),
    {
      signal: options.signal,
      onWait: () => options.onNote?.(`Waiting for another process that is downloading ${name}.`),
    },
  );
  return directory;
}

/**
 * A retry reuses the complete files of a failed attempt. `directory` is created only after all are
 * downloaded.
 */
async function downloadCorpus(
  corpus: PublicCorpus,
  directory: string,
  options: ResolveOptions,
): Promise<void> {
  const mirror = process.env.SLOTFLOW_CORPUS_MIRROR || DEFAULT_BASE_URL;
  const base = `${mirror.replace(/\/$/, '')}/${corpus.repository}/${corpus.revision}/${corpus.directory}`;
  const partialDirectory = `${directory}.partial`;
  const missing = corpus.files.filter((file) => !existsSync(join(partialDirectory, file)));
  let finishedBytes = 0;
  for (const [index, file] of missing.entries()) {
    const path = join(partialDirectory, file);
    await mkdir(dirname(path), { recursive: true });
    finishedBytes += await fetchFile(base + file, path, options.signal, (received, length) => {
      const startedBytes = finishedBytes + Math.max(received, length);
      options.onProgress?.(
        finishedBytes + received,
        Math.ceil((startedBytes * missing.length) / (index + 1)),
      );
    });
  }
  await rename(partialDirectory, directory);
}

/** Returns the file size in bytes. `length` is the Content-Length header, or 0. */
async function fetchFile(
  url: string,
  path: string,
  signal: AbortSignal | undefined,
  onBytes: (received: number, length: number) => void,
): Promise<number> {
  const createError = (cause: string): InputError =>
    new InputError({
      file: url,
      cause,
      remedy: 'Try again, or download the corpus another way and pass its path to --data.',
    });
  const createErrorHandler = (description: string) => (error: Error) => {
    signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    throw createError(
      `${description} (${((error.cause ?? error) as Error).message || error.message})`,
    );
  };
  const response = await fetchWithProxy(url, { signal }).catch(
    createErrorHandler('the server cannot be reached'),
  );
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw createError(`the server answered ${response.status}`);
  }
  const length = Number(response.headers.get('content-length'));
  let size = 0;
  async function* countBytes(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      onBytes((size += chunk.length), length);
      yield chunk;
    }
  }
  // Keep a reference to `response`: garbage collection would cancel its unread body.
  await replaceFile(path, async (partial) => {
    await pipeline(countBytes(response.body!), createWriteStream(partial)).catch(
      createErrorHandler('the download was cut off'),
    );
    await checkComplete({ path: partial, name: url, size }).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      throw createError(`the download was cut off or is not the corpus: ${error.problem.cause}`);
    });
  });
  return size;
}

/**
 * Validates `file`, because a proxy may truncate a response without an error or return an HTML
 * page.
 */
async function checkComplete(file: DiskFile): Promise<void> {
  if (file.name.endsWith('.zip')) return void (await listZipMembers(file));
  const input = openDiskFile(file);
  const layout = startsWithMagic(await readHead(input), '{') ? 'keyed' : 'array';
  let count = 0;
  for await (const records of streamJson(input, layout)) count += records.length;
  if (count === 0) throw new InputError({ cause: 'it is empty', remedy: '' });
}
