import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { getUserCacheDirectory } from '@slotflow/core';

/** The pinned package versions of the peers. */
const VERSIONS = {
  datasets: '5.2.0',
  onnxruntime: '1.32.0',
  tensorflow: '2.22.1',
  tokenizers: '0.23.1',
  torch: '2.13.0',
  transformers: '5.17.0',
};

/** The working directory of `python3 -m venv`, so that its `.python-version` applies. */
const REFERENCE_DIRECTORY = join(import.meta.dirname, '..', '..', 'reference');

export type PythonPackage = keyof typeof VERSIONS;

/**
 * Returns the PYTHON environment variable if set. Otherwise installs the packages in a virtual
 * environment and returns its interpreter.
 */
export function preparePython(packages: readonly PythonPackage[]): string {
  if (process.env.PYTHON) return process.env.PYTHON;
  const directory = resolve(getUserCacheDirectory(), 'benchmark-peers');
  const python = join(directory, 'bin', 'python');
  const runProgram = (program: string, ...args: string[]): unknown =>
    execFileSync(program, args, {
      cwd: REFERENCE_DIRECTORY,
      stdio: ['ignore', process.stderr, 'inherit'],
    });
  if (!existsSync(join(directory, 'bin', 'pip'))) runProgram('python3', '-m', 'venv', directory);
  const pinned = packages.map((name) => `${name}==${VERSIONS[name]}`);
  if (pinned.length > 0) runProgram(python, '-m', 'pip', 'install', '--quiet', ...pinned);
  return python;
}
