import { once } from 'node:events';
import { createServer } from 'node:http';

import { afterEach, expect, it, onTestFinished, vi } from 'vitest';

import {
  createDialog,
  createTempDirectory,
  getInputErrorMessage,
  readAllDialogs,
} from './files.fixture.js';
import { PUBLIC_CORPORA } from './public-corpora.js';
import { resolveData } from './resolve-data.js';

const BODY = JSON.stringify([createDialog('a')]);
const sendCompleteBody = (response) => response.end(BODY);

/** Starts a loopback mock of the corpus host, with an empty cache. Tests may reassign `reply`. */
async function startMockServer(reply = sendCompleteBody) {
  const mockServer = { reply, requestedUrls: [] };
  const server = createServer((request, response) => {
    mockServer.requestedUrls.push(request.url);
    mockServer.reply(response, request.url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv('SLOTFLOW_CACHE', createTempDirectory());
  vi.stubEnv('SLOTFLOW_CORPUS_MIRROR', `http://127.0.0.1:${server.address().port}`);
  return mockServer;
}

afterEach(() => vi.unstubAllEnvs());

it('returns an existing path, and lists the corpora for an unknown name', async () => {
  const directory = createTempDirectory();
  expect(await resolveData(directory)).toBe(directory);
  expect(await getInputErrorMessage(resolveData('constructor'))).toMatch(
    /no such file.*multiwoz-2.2/,
  );
});

it('downloads the pinned revision once for two callers, and shows licence and citation', async () => {
  const mockServer = await startMockServer();
  const notes = [];
  const [directory, secondDirectory] = await Promise.all([resolveData('woz'), resolveData('woz')]);
  await resolveData('woz', { onNote: (text) => notes.push(text) });
  expect(secondDirectory).toBe(directory);
  expect(mockServer.requestedUrls).toHaveLength(3);
  expect(mockServer.requestedUrls[0]).toContain(`/${PUBLIC_CORPORA.woz.revision}/data/woz/`);
  expect(notes[0]).toMatch(/Licence: Apache-2.0. Cite: /);
  expect((await readAllDialogs(directory)).map((parsedDialog) => parsedDialog.split)).toEqual([
    'train',
    'dev',
    'test',
  ]);
});

function dropConnection(response) {
  response.writeHead(200, { 'content-length': BODY.length });
  response.write(BODY.slice(0, 20), () => response.destroy());
}

it.each([
  ['a dropped connection', dropConnection, /cut off/],
  [
    'a truncated body with a matching content length',
    (response) => response.end(BODY.slice(0, 20)),
    /cut off/,
  ],
  ['a web page', (response) => response.end('<html>Sign in</html>'), /not the corpus/],
  ['a missing file', (response) => response.writeHead(404).end(), /answered 404/],
])('rejects %s, and fetches only the missing files on retry', async (_, sendFailure, cause) => {
  const mockServer = await startMockServer((response, url) =>
    (url.endsWith('/test.json') ? sendFailure : sendCompleteBody)(response),
  );
  expect(await getInputErrorMessage(resolveData('sim-m'))).toMatch(cause);
  mockServer.reply = sendCompleteBody;
  expect(await readAllDialogs(await resolveData('sim-m'))).toHaveLength(3);
  expect(mockServer.requestedUrls).toHaveLength(4);
});

it('downloads through the proxy in http_proxy', async () => {
  const proxy = await startMockServer();
  vi.stubEnv('http_proxy', process.env.SLOTFLOW_CORPUS_MIRROR);
  vi.stubEnv('no_proxy', '').stubEnv('NO_PROXY', '');
  const origin = await startMockServer();
  expect(await readAllDialogs(await resolveData('sim-m'))).toHaveLength(3);
  expect([proxy.requestedUrls.length, origin.requestedUrls.length]).toEqual([3, 0]);
});
