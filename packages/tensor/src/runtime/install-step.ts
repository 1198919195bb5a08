/** Runs one external command of the runtime set-up, and maps its failure to a remedy. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

import { InputError } from '@slotflow/core';

import { DISK_GIGABYTES, type RuntimePlan } from './plan.js';

export type InstallStep = 'npm' | 'pip' | 'extract' | 'compile';

/**
 * Environment variables that configure the caller's project or Python. Registry, proxy and TLS
 * variables are inherited.
 */
const IGNORED_VARIABLES = [
  /^npm_config_(workspaces?|local_prefix|prefix|global|allow_scripts)$/i,
  /^PIP_(CONSTRAINT|BUILD_CONSTRAINT|REQUIREMENT|EDITABLE|GROUP|PLATFORM|ABI|IMPLEMENTATION)$/i,
];

function selectRemedy(plan: RuntimePlan, step: InstallStep, output: string): string {
  if (/ENOSPC|EDQUOT|No space left|quota exceeded/i.test(output)) {
    return `Free ${DISK_GIGABYTES[plan.source]} GB for ${plan.directory}, or set SLOTFLOW_RUNTIME to a directory on another disk.`;
  }
  if (/EACCES|EROFS|Permission denied|Read-only file system/i.test(output))
    return 'Make that path writable, or set SLOTFLOW_RUNTIME to a writable directory.';
  if (step === 'compile')
    return 'Set CXX to a C++17 compiler that has its standard library headers, such as g++.';
  if (step === 'extract') return 'Set PYTHON to a Python with the zipfile and zlib modules.';
  if (/EINTEGRITY|DO NOT MATCH THE HASHES/.test(output))
    return `A download does not match its pinned hash. Try again, then check ${step}'s registry and proxy.`;
  if (/certificate|CERT_/i.test(output))
    return `Set ${step === 'npm' ? 'NODE_EXTRA_CA_CERTS' : 'PIP_CERT'} to your network's CA bundle.`;
  if (/\bE40[13]\b|\b40[137]\b.*(Error|Forbidden|Unauthorized)|HTTP error 40[137]/i.test(output))
    return `Check ${step}'s credentials for its registry and proxy.`;
  if (/ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|connection|proxy|timed out/i.test(output))
    return `Check that ${step} can reach its registry, and HTTPS_PROXY if you use a proxy.`;
  if (/No matching distribution/.test(output)) {
    return 'The pinned wheels need x86_64 or aarch64 Linux with glibc 2.27 or later, and a pip index that has them. Otherwise set SLOTFLOW_TENSORFLOW to an installed `tensorflow` package directory.';
  }
  return `Correct what ${step} reports; \`${step} config list\` shows its settings.`;
}

export async function runInstallStep(
  plan: RuntimePlan,
  step: InstallStep,
  [command, ...args]: readonly [string, ...string[]],
): Promise<void> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !IGNORED_VARIABLES.some((pattern) => pattern.test(name)),
  );
  const env = {
    ...Object.fromEntries(inherited),
    // No package is installed into Python, so no virtualenv is needed. These variables also
    // override pip.conf.
    PIP_REQUIRE_VIRTUALENV: '0',
    PIP_REQUIRE_VENV: '0',
    // pip buffers its downloads in TMPDIR, and /tmp is often too small for the wheels.
    ...(step === 'pip' && { TMPDIR: plan.directory }),
  };
  try {
    await promisify(execFile)(command, args, { cwd: plan.directory, env, maxBuffer: 2 ** 26 });
  } catch (error) {
    const output = String((error as { stderr?: string }).stderr || error).trim();
    throw new InputError({
      cause: `TensorFlow could not be set up: \`${command}\` failed with "${output.slice(-600)}"`,
      remedy: selectRemedy(plan, step, output),
    });
  }
}
