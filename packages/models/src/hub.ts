/**
 * Resolves the files of a pretrained model, from a local directory or from the Hugging Face Hub
 * through its standard cache.
 */
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

import { InputError, replaceFile, withLock } from '@slotflow/core';

import { createHubClient, HubStatusError, isEnabled } from './hub-client.js';

const HUB_NAME = /^\w[\w.-]*(\/\w[\w.-]*)?$/;

export interface DownloadOptions {
  readonly onNote?: (text: string) => void;
  readonly signal?: AbortSignal;
}

/**
 * Returns the local path of the file `name` of `model`, or of `fallbackName` if the model has no
 * `name`. A cached revision is reused without a network request.
 */
export async function resolveModelFile(
  model: string,
  name: string,
  options: DownloadOptions = {},
  fallbackName?: string,
): Promise<string> {
  const createError = (cause: string, remedy: string): InputError =>
    new InputError({ file: model, cause, remedy });
  const fileNames = fallbackName ? [name, fallbackName] : [name];
  const findFile = (directory: string): string | undefined =>
    fileNames.map((fileName) => join(directory, fileName)).find(existsSync);
  if (existsSync(model)) {
    const localPath = findFile(model);
    if (localPath) return localPath;
    throw createError(
      `the directory has no ${name}`,
      'Specify a directory with config.json, tokenizer.json and model.safetensors, or all of its shards.',
    );
  }
  if (!HUB_NAME.test(model))
    throw createError(
      'no such directory',
      'Specify a directory, or a hub model such as facebook/bart-base.',
    );

  const hub = await import('@huggingface/hub');
  const cacheDirectory = join(
    hub.getHFHubCachePath(),
    hub.getRepoFolderName({ type: 'model', name: model }),
  );
  const referencePath = join(cacheDirectory, 'refs', 'main');
  const cachedRevision = (await readFile(referencePath, 'utf8').catch(() => '')).trim();
  const cachedPath = cachedRevision && findFile(join(cacheDirectory, 'snapshots', cachedRevision));
  if (cachedPath) return cachedPath;

  if (isEnabled('HF_HUB_OFFLINE')) {
    throw createError(
      `${name} is not in the cache, and HF_HUB_OFFLINE is set`,
      'Unset HF_HUB_OFFLINE, or specify a directory that contains the model.',
    );
  }
  const hubUrl = (process.env.HF_ENDPOINT || hub.HUB_URL).replace(/\/$/, '');
  const client = await createHubClient(hubUrl, model, options.signal);
  async function downloadFile(fileName: string): Promise<string> {
    const revision = cachedRevision || (await client.resolveRevision(fileName));
    const path = join(cacheDirectory, 'snapshots', revision, fileName);
    await withLock(
      path,
      async () => {
        if (existsSync(path)) return;
        // Keep a reference to `response`: garbage collection would cancel its unread body.
        const response = await client.fetchFile(revision, fileName);
        options.onNote?.(`Downloading ${fileName} of ${model} to ${cacheDirectory}.`);
        // fetch rejects a body that is shorter than its Content-Length.
        await replaceFile(path, (temporaryPath) =>
          pipeline(response.body!, createWriteStream(temporaryPath)),
        );
      },
      options,
    );
    await mkdir(dirname(referencePath), { recursive: true });
    if (!cachedRevision)
      await replaceFile(referencePath, (temporaryPath) => writeFile(temporaryPath, revision));
    return path;
  }
  try {
    return await downloadFile(name).catch((error: unknown) => {
      if (!fallbackName || !(error instanceof HubStatusError) || error.status !== 404) throw error;
      return downloadFile(fallbackName);
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    const { message, cause } = error as Error;
    throw createError(
      `${name} could not be downloaded (${(cause as Error | undefined)?.message || message})`,
      `${selectRemedy(error)}, or specify a directory that contains the model.`,
    );
  }
}

function selectRemedy(error: unknown): string {
  if (error instanceof Error && 'syscall' in error)
    return 'Set HF_HOME to a writable directory with free space';
  const status = error instanceof HubStatusError ? error.status : 0;
  if (status === 401 || status === 403)
    return 'Check the name, set HF_TOKEN to a token with access to the model';
  if (status === 404) return 'Check the name and that the model has this file';
  return 'Check the network, HTTPS_PROXY and HF_ENDPOINT';
}
