import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { InputError } from '@slotflow/core';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';

import { diagnose } from './diagnose.js';
import { loadRuntime, loadTfjs } from './load.js';
import { hasNvidiaDriver, planRuntime } from './plan.js';

afterEach(() => vi.unstubAllEnvs());

/**
 * Points the runtime at an empty directory, as on a new machine, and `variable` at a missing path.
 */
function mockMissingPrograms(variable) {
  const runtime = mkdtempSync(join(tmpdir(), 'slotflow-runtime-'));
  onTestFinished(() => rmSync(runtime, { recursive: true }));
  vi.stubEnv('SLOTFLOW_RUNTIME', runtime);
  vi.stubEnv('SLOTFLOW_TENSORFLOW', '');
  vi.stubEnv(variable, join(runtime, 'absent'));
  return runtime;
}

const findCheck = ({ checks }, name) => checks.find((check) => check.name === name);

it('reports that native TensorFlow is ready, and its device', async () => {
  const diagnosis = await diagnose();
  expect(diagnosis.ready).toBe(true);
  expect(findCheck(diagnosis, 'GPU').ok).toBe((await loadRuntime()).device === 'gpu');
  expect((await loadTfjs()).getBackend()).toBe('tensorflow');
});

it('needs no compiler once the runtime is built', async () => {
  await loadRuntime();
  vi.stubEnv('CXX', 'slotflow-no-such-compiler');
  expect((await diagnose()).ready).toBe(true);
});

it.each([
  ['C++ compiler', 'CXX', /g\+\+/],
  ['pip', 'PYTHON', /python3-pip/],
  ['SLOTFLOW_TENSORFLOW', 'SLOTFLOW_TENSORFLOW', /unset/],
])('reports a remedy for a missing %s, and installs nothing', async (name, variable, remedy) => {
  const runtime = mockMissingPrograms(variable);
  const diagnosis = await diagnose();
  expect(diagnosis.ready).toBe(false);
  expect(findCheck(diagnosis, name)).toMatchObject({
    ok: false,
    remedy: expect.stringMatching(remedy),
  });
  await expect(loadRuntime()).rejects.toThrow(remedy);
  expect(readdirSync(runtime)).toEqual([]);
});

it('reports a corrupt runtime, and does not fall back to JavaScript', async () => {
  mockMissingPrograms('CXX');
  const { binding, directory } = planRuntime();
  mkdirSync(dirname(binding), { recursive: true });
  writeFileSync(binding, 'not a library');
  const diagnosis = await diagnose();
  expect([diagnosis.ready, findCheck(diagnosis, 'TensorFlow').ok]).toEqual([false, false]);
  await expect(loadTfjs()).rejects.toThrow(`${directory}: TensorFlow does not load`);
});

it.skipIf(hasNvidiaDriver())('rejects an unavailable GPU before installation', async () => {
  mockMissingPrograms('CXX');
  const loading = loadRuntime({ device: 'gpu' });
  await expect(loading).rejects.toThrow(InputError);
  await expect(loading).rejects.toThrow(/GPU.*--device cpu/);
});
