/**
 * Builds the native runtime from npm and PyPI only. The install script of tfjs-node-gpu downloads
 * an old TensorFlow from a storage bucket, which restricted networks block; so the package is
 * installed without scripts, and its binding is compiled against the official TensorFlow wheel.
 */
import { existsSync } from 'node:fs';
import { chmod, glob, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

import { InputError, replaceFile, withLock } from '@slotflow/core';

import { runInstallStep } from './install-step.js';
import { DISK_GIGABYTES, LIBRARIES, type RuntimePlan } from './plan.js';
import { checkRequirements } from './requirements.js';

/** Contains the pinned version and hash of every downloaded package. */
const PINS_DIRECTORY = join(import.meta.dirname, '..', '..', 'pins');

/** Builds the runtime unless it exists. Safe to call concurrently from multiple processes. */
export async function ensureRuntime(
  plan: RuntimePlan,
  onNote?: (text: string) => void,
): Promise<void> {
  if (existsSync(plan.binding)) return;
  const failedCheck = checkRequirements(plan).find((check) => !check.ok);
  if (failedCheck) {
    throw new InputError({
      cause: `TensorFlow cannot be set up (${failedCheck.name}: ${failedCheck.detail})`,
      remedy: failedCheck.remedy,
    });
  }
  onNote?.(
    `Setting up TensorFlow in ${plan.directory}. This happens once, takes ${plan.source === 'cuda' ? 'several minutes' : 'about a minute'} and needs ${DISK_GIGABYTES[plan.source]} GB of disk space.`,
  );
  await withLock(plan.directory, async () => {
    if (existsSync(plan.binding)) return;
    await rm(plan.directory, { recursive: true, force: true });
    await mkdir(plan.directory, { recursive: true });
    const installs = await Promise.allSettled([installTfjs(plan), installWheels(plan)]);
    for (const result of installs) if (result.status === 'rejected') throw result.reason;
    await compileBinding(plan);
  });
}

async function installTfjs(plan: RuntimePlan): Promise<void> {
  const lockText = await readFile(join(PINS_DIRECTORY, 'npm-lock.json'), 'utf8');
  const { packages } = JSON.parse(lockText) as { packages: { '': object } };
  await writeFile(join(plan.directory, 'package.json'), JSON.stringify(packages['']));
  await writeFile(join(plan.directory, 'package-lock.json'), lockText);
  await runInstallStep(plan, 'npm', [
    'npm',
    ...['ci', '--ignore-scripts', '--no-audit', '--no-fund', `--prefix=${plan.directory}`],
    // These flags override the user's .npmrc.
    ...['--global=false', '--dry-run=false', '--package-lock', '--install-strategy=hoisted'],
  ]);
}

/**
 * The wheels are extracted instead of installed, so pip's install location settings do not apply.
 */
async function installWheels(plan: RuntimePlan): Promise<void> {
  if (plan.source === 'own') return;
  const downloadDirectory = join(plan.directory, 'downloads');
  await runInstallStep(plan, 'pip', [
    plan.python,
    ...['-m', 'pip', 'download', '--quiet', '--no-input', '--no-cache-dir', '--no-deps'],
    ...['--dest', downloadDirectory, '--require-hashes'],
    ...['--requirement', join(PINS_DIRECTORY, `${plan.source}.txt`)],
    // No Python code is run, so the wheel need not match the installed Python version.
    ...['--only-binary=:all:', '--python-version=3.11', '--implementation=cp', '--abi=cp311'],
  ]);
  const wheelsDirectory = dirname(plan.tensorflow);
  for (const fileName of await readdir(downloadDirectory)) {
    const wheel = join(downloadDirectory, fileName);
    await runInstallStep(plan, 'extract', [
      plan.python,
      '-m',
      'zipfile',
      '-e',
      wheel,
      wheelsDirectory,
    ]);
    await rm(wheel);
  }
  await rm(downloadDirectory, { recursive: true });
  // zipfile does not restore file modes, and TensorFlow executes ptxas.
  for await (const program of glob('nvidia/*/bin/*', { cwd: wheelsDirectory }))
    await chmod(join(wheelsDirectory, program), 0o755);
}

async function compileBinding(plan: RuntimePlan): Promise<void> {
  await mkdir(dirname(plan.binding), { recursive: true });
  await replaceFile(plan.binding, (temporaryFile) =>
    runInstallStep(plan, 'compile', [
      plan.compiler,
      ...['-std=c++17', '-O1', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-o', temporaryFile],
      `-I${join(plan.directory, 'node_modules', 'node-api-headers', 'include')}`,
      `-I${join(plan.tensorflow, 'include')}`,
      ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((file) => join(plan.tfjs, 'binding', file)),
      ...[`-L${plan.tensorflow}`, ...LIBRARIES.map((library) => `-l:${library}`)],
      ...['-Xlinker', '-rpath', '-Xlinker', plan.tensorflow],
    ]),
  );
}
