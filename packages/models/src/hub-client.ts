/** HTTP requests to the Hugging Face Hub. The access token is sent to the hub's origin only. */
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

import { fetchWithProxy } from '@slotflow/core';

const MAX_REDIRECTS = 10;

export class HubStatusError extends Error {
  constructor(
    origin: string,
    readonly status: number,
  ) {
    super(`${origin} returned HTTP ${status}`);
  }
}

export interface HubClient {
  /** The commit hash of the model's main branch, as reported for `fileName`. */
  resolveRevision(fileName: string): Promise<string>;
  fetchFile(revision: string, fileName: string): Promise<Response>;
}

export function isEnabled(variable: string): boolean {
  return /^(1|true|yes|on)$/i.test(process.env[variable] ?? '');
}

/** Uses the same order of precedence as Hugging Face's Python client. */
async function readAccessToken(): Promise<string> {
  if (isEnabled('HF_HUB_DISABLE_IMPLICIT_TOKEN')) return '';
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  const tokenPath = (HF_TOKEN_PATH || join(home, 'token')).replace(/^~(?=\/)/, homedir);
  const token =
    HF_TOKEN || HUGGING_FACE_HUB_TOKEN || (await readFile(tokenPath, 'utf8').catch(() => ''));
  return token.replaceAll(/\s/g, '');
}

export async function createHubClient(
  hubUrl: string,
  model: string,
  signal?: AbortSignal,
): Promise<HubClient> {
  const token = await readAccessToken();
  const buildUrl = (revision: string, fileName: string): URL =>
    new URL(`${hubUrl}/${model}/resolve/${revision}/${encodeURIComponent(fileName)}`);
  async function sendRequest(url: URL, init?: RequestInit): Promise<Response> {
    // fetch drops this header when it follows a redirect to another origin.
    const isAuthorized = token && url.origin === new URL(hubUrl).origin;
    const headers: Record<string, string> = isAuthorized
      ? { authorization: `Bearer ${token}` }
      : {};
    const response = await fetchWithProxy(url, { ...init, headers, signal });
    if (response.status < 400) return response;
    await response.body?.cancel();
    throw new HubStatusError(url.origin, response.status);
  }
  return {
    fetchFile: (revision, fileName) => sendRequest(buildUrl(revision, fileName)),
    async resolveRevision(fileName) {
      // The commit hash is in the redirect to storage, which follows any redirects for a renamed
      // repository.
      let url = buildUrl('main', fileName);
      for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
        const { headers } = await sendRequest(url, { method: 'HEAD', redirect: 'manual' });
        const [revision, location] = [headers.get('x-repo-commit'), headers.get('location')];
        if (revision && /^[0-9a-f]{40}$/.test(revision)) return revision;
        if (!location) break;
        url = new URL(location, url);
      }
      throw new Error(`${url.origin} returned no commit hash in x-repo-commit`);
    },
  };
}
