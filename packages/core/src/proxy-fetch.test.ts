import { once } from 'node:events';
import { createServer } from 'node:http';

import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';

import { fetchWithProxy } from './proxy-fetch.js';

/** Starts a loopback server that responds with its name and the request target. */
async function startServer(name) {
  const server = createServer((request, response) => response.end(`${name} ${request.url}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

const readText = async (response) => (await response).text();

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name);
  return () => vi.unstubAllEnvs();
});

it.each([
  ['HTTP_PROXY', 'http://'],
  ['http_proxy', ''],
  ['ALL_PROXY', 'http://'],
])('uses %s, and leaves the global fetch direct', async (variable, scheme) => {
  const [origin, proxy] = [await startServer('origin'), await startServer('proxy')];
  const url = `http://${origin.host}/file`;
  vi.stubEnv(variable, scheme + proxy.host);
  expect(await readText(fetchWithProxy(url))).toBe(`proxy ${url}`);
  expect(await readText(fetch(url))).toBe('origin /file');
  vi.stubEnv('NO_PROXY', 'example.org, 127.0.0.1');
  expect(await readText(fetchWithProxy(url))).toBe('origin /file');
});

it('tunnels HTTPS through HTTPS_PROXY with its credentials', async () => {
  const [origin, proxy] = [await startServer('origin'), await startServer('proxy')];
  const tunnels = [];
  proxy.server.on('connect', (request, socket) => {
    tunnels.push([request.url, request.headers['proxy-authorization']]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  vi.stubEnv('HTTPS_PROXY', `http://user:secret@${proxy.host}`);
  await expect(fetchWithProxy(`https://${origin.host}/file`)).rejects.toThrow('fetch failed');
  expect(tunnels).toEqual([[origin.host, `Basic ${btoa('user:secret')}`]]);
});

it('names an invalid proxy variable without quoting its value', async () => {
  const origin = await startServer('origin');
  vi.stubEnv('HTTPS_PROXY', 'http://user:secret@');
  const error = await fetchWithProxy(`http://${origin.host}`).catch((thrown) => thrown);
  expect(error.message).toContain('HTTPS_PROXY is not a valid');
  expect(error.message).not.toContain('secret');
});
