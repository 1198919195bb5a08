import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

import { writeSafetensors } from '@slotflow/tensor';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';

import { readBartSizes, readBartWeights } from './bart/pretrained.js';
import { resolveModelFile } from './hub.js';

const REVISION = 'a1'.repeat(20);
let [directory, server, requests, isTruncated] = [];

beforeEach(async () => {
  [directory, requests, isTruncated] = [mkdtempSync(join(tmpdir(), 'slotflow-')), [], false];
  server = createServer((request, response) => {
    requests.push([request.url, request.headers.authorization]);
    if (request.url.startsWith('/team/renamed/'))
      return response.writeHead(307, { location: request.url.replace('renamed', 'tiny') }).end();
    if (!request.url.startsWith('/team/tiny/') || request.url.endsWith('absent'))
      return response.writeHead(404).end();
    response.writeHead(200, { 'x-repo-commit': REVISION, 'content-length': 5 });
    if (isTruncated && request.method === 'GET') response.write('va', () => response.destroy());
    else response.end('valid');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('HF_HOME', directory).stubEnv('HF_HUB_CACHE', join(directory, 'hub'));
  vi.stubEnv('HF_TOKEN', 'secret').stubEnv('HF_HUB_OFFLINE', '');
});

afterEach(() => {
  server.close();
  vi.unstubAllEnvs();
  rmSync(directory, { recursive: true });
});

it('downloads a file once, at one revision, into the standard cache', async () => {
  const path = await resolveModelFile('team/tiny', 'config.json');
  expect(path).toBe(join(directory, 'hub/models--team--tiny/snapshots', REVISION, 'config.json'));
  expect(requests.at(-1)).toEqual([`/team/tiny/resolve/${REVISION}/config.json`, 'Bearer secret']);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await resolveModelFile('team/tiny', 'config.json')).toBe(path);
  await expect(resolveModelFile('team/tiny', 'tokenizer.json')).rejects.toThrow('HF_HUB_OFFLINE');
  expect(requests).toHaveLength(2);
});

it('resolves the revision again if the cached reference is empty', async () => {
  const path = await resolveModelFile('team/tiny', 'config.json');
  writeFileSync(join(directory, 'hub/models--team--tiny/refs/main'), '');
  expect(await resolveModelFile('team/tiny', 'config.json')).toBe(path);
});

it('caches nothing from a truncated download', async () => {
  isTruncated = true;
  await expect(resolveModelFile('team/tiny', 'config.json')).rejects.toThrow(
    'could not be downloaded',
  );
  isTruncated = false;
  expect(readFileSync(await resolveModelFile('team/tiny', 'config.json'), 'utf8')).toBe('valid');
});

it('reports a model that is not on the hub, and a missing directory', async () => {
  await expect(resolveModelFile('team/other', 'config.json')).rejects.toThrow(/team\/other.*404/);
  await expect(resolveModelFile('../models/bart', 'config.json')).rejects.toThrow(
    'no such directory',
  );
});

it('rejects an unsupported architecture and names it', async () => {
  writeFileSync(join(directory, 'config.json'), '{"model_type": "t5"}');
  await expect(readBartSizes(directory)).rejects.toThrow('model_type: "t5" is not supported');
});

it('transposes a layer’s weights, adds token rows, and rejects a missing weight', async () => {
  await writeSafetensors(join(directory, 'model.safetensors'), {
    'model.shared.weight': { shape: [2, 2], data: Float32Array.of(5, 1, 5, 3) },
    'model.decoder.layers.0.encoder_attn.q_proj.weight': {
      shape: [2, 2],
      data: Float32Array.of(1, 2, 3, 4),
    },
  });
  const variables = [
    { name: 'tokens', shape: [3, 2] },
    { name: 'decoder.0.cross.query.weight', shape: [2, 2] },
  ];
  const weights = await readBartWeights(directory, variables, 1);
  expect([...weights.tokens.data.slice(0, 5)]).toEqual([5, 1, 5, 3, 5]);
  expect([...weights['decoder.0.cross.query.weight'].data]).toEqual([1, 3, 2, 4]);
  await expect(
    readBartWeights(directory, [{ name: 'encoder.0.feedForward.in.bias', shape: [2] }], 1),
  ).rejects.toThrow('no weight "encoder.layers.0.fc1.bias"');
});

/** Starts a second loopback server, which records the target and authorization of each request. */
async function startServer(respond) {
  const received = [];
  const secondServer = createServer((request, response) => {
    received.push([request.url, request.headers.authorization]);
    respond(request, response);
  });
  await once(secondServer.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => secondServer.close().closeAllConnections());
  return { url: `http://127.0.0.1:${secondServer.address().port}`, received };
}

it('follows the 307 of a renamed repository, with the token', async () => {
  expect(readFileSync(await resolveModelFile('team/renamed', 'config.json'), 'utf8')).toBe('valid');
  expect(requests.at(-1)).toEqual([`/team/tiny/resolve/${REVISION}/config.json`, 'Bearer secret']);
});

it('does not send the token to another origin', async () => {
  const target = process.env.HF_ENDPOINT;
  const mirror = await startServer(({ url }, response) =>
    response.writeHead(307, { location: target + url }).end(),
  );
  vi.stubEnv('HF_ENDPOINT', mirror.url);
  expect(readFileSync(await resolveModelFile('team/tiny', 'config.json'), 'utf8')).toBe('valid');
  expect(mirror.received.map(([, token]) => token)).toEqual(['Bearer secret', 'Bearer secret']);
  expect(requests.map(([, token]) => token)).toEqual([undefined, undefined]);
});

it.each([
  ['HF_TOKEN_PATH', 'credentials', 'credentials'],
  ['HF_HOME', 'home', 'home/token'],
  ['XDG_CACHE_HOME', 'cache', 'cache/huggingface/token'],
])('reads the token file that %s locates', async (variable, value, tokenPath) => {
  for (const name of ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN', 'HF_TOKEN_PATH', 'HF_HOME'])
    vi.stubEnv(name);
  vi.stubEnv(variable, join(directory, value));
  mkdirSync(dirname(join(directory, tokenPath)), { recursive: true });
  writeFileSync(join(directory, tokenPath), 'stored\r\n');
  await resolveModelFile('team/tiny', 'config.json');
  expect(requests.at(-1)[1]).toBe('Bearer stored');
});

it('downloads through the proxy in http_proxy', async () => {
  const proxy = await startServer((_, response) =>
    response.writeHead(200, { 'x-repo-commit': REVISION }).end('proxied'),
  );
  vi.stubEnv('http_proxy', proxy.url).stubEnv('no_proxy', '').stubEnv('NO_PROXY', '');
  expect(readFileSync(await resolveModelFile('team/tiny', 'config.json'), 'utf8')).toBe('proxied');
  expect(requests).toEqual([]);
});

it('downloads the fallback of a missing file, and then finds it offline', async () => {
  const path = await resolveModelFile('team/tiny', 'absent', {}, 'index.json');
  expect(path).toMatch(/index\.json$/);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await resolveModelFile('team/tiny', 'absent', {}, 'index.json')).toBe(path);
});

it('keeps the response body through a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const onNote = () => setImmediate(collectGarbage);
  const path = await resolveModelFile('team/tiny', 'config.json', { onNote });
  expect(readFileSync(path, 'utf8')).toBe('valid');
});
