import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { beforeEach, expect, it, vi } from 'vitest';

import { runInstallStep } from './install-step.js';
import { planRuntime, TENSORFLOW_VERSION, TFJS_PACKAGE, TFJS_VERSION } from './plan.js';

const readPins = (name) => readFileSync(new URL(`../../pins/${name}`, import.meta.url), 'utf8');

let plan;
beforeEach(() => {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'slotflow-install-'));
  plan = { ...planRuntime(), directory: directory.path, source: 'cuda' };
  return () => {
    directory.remove();
    vi.unstubAllEnvs();
  };
});

it('pins every npm package by hash, without a registry URL', () => {
  const { '': root, ...packages } = JSON.parse(readPins('npm-lock.json')).packages;
  expect(root.dependencies[TFJS_PACKAGE]).toBe(TFJS_VERSION);
  for (const entry of Object.values(packages)) expect(entry.integrity).toMatch(/^sha512-/);
  expect(readPins('npm-lock.json')).not.toContain('://');
});

it.each(['cpu.txt', 'cuda.txt'])('pins every wheel in %s by version and hash', (name) => {
  const lines = readPins(name).replaceAll('\\\n', '').trim().split('\n').slice(1);
  for (const line of lines) {
    expect(line).toMatch(/^[\w-]+==[\d.]+ .*--hash=sha256:[0-9a-f]{64}$/);
    if (line.startsWith('tensorflow')) expect(line).toContain(`==${TENSORFLOW_VERSION} `);
  }
});

it('runs pip although the environment requires a virtualenv and names a constraint file', async () => {
  vi.stubEnv('PIP_REQUIRE_VIRTUALENV', 'true').stubEnv('PIP_USER', 'true');
  vi.stubEnv('PIP_CONSTRAINT', join(plan.directory, 'absent.txt'));
  const command = [plan.python, '-m', 'pip', 'download', '--no-index', '-r', '/dev/null'];
  await expect(runInstallStep(plan, 'pip', command)).resolves.toBeUndefined();
});

it.each([
  ['pip', 'OSError: [Errno 28] No space left on device', /Free 10 GB/],
  ['pip', 'THESE PACKAGES DO NOT MATCH THE HASHES', /pinned hash/],
  ['pip', 'connection broken by SSLError: CERTIFICATE_VERIFY_FAILED', /PIP_CERT/],
  ['pip', 'NewConnectionError. No matching distribution found', /reach its registry/],
  ['pip', 'No matching distribution found', /glibc/],
  ['npm', 'npm error code E401', /credentials/],
  ['npm', 'npm error code EUSAGE', /npm config list/],
  ['compile', 'fatal error: memory: No such file or directory', /CXX/],
])('returns a remedy for the %s failure "%s"', async (step, output, expected) => {
  const command = ['sh', '-c', 'echo "$0" >&2; exit 1', output];
  const error = await runInstallStep(plan, step, command).catch((thrown) => thrown);
  expect(error.problem.remedy).toMatch(expected);
});
