import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { publint } from 'publint';
import { afterAll } from 'vitest';

import { readPackage, ROOT } from './workspace.js';

/** Creates a temporary directory outside the checkout, with functions that run commands in it. */
export function createUserDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'slotflow-packaging-'));
  afterAll(() => rmSync(directory, { recursive: true }));
  // Under `npm test`, these would point an inner npm or npx at this workspace, or colour output.
  const workspaceVariablePattern =
    /^(npm_config_(workspaces?|local_prefix|allow_scripts)|FORCE_COLOR)$/i;
  const inheritedEnv = Object.entries(process.env).filter(
    ([name]) => !workspaceVariablePattern.test(name),
  );
  const env = { ...Object.fromEntries(inheritedEnv), SLOTFLOW_CACHE: join(directory, 'cache') };

  const runCommand = async (cwd, [command, ...args], overrides = {}) =>
    (await promisify(execFile)(command, args, { cwd, env: { ...env, ...overrides } })).stdout;
  const getTarballPath = (name) =>
    join(directory, `${name.replace('@', '').replace('/', '-')}-${readPackage(ROOT).version}.tgz`);

  return {
    run: runCommand,
    /**
     * nx has already built the packages, and `prepare` would restore each dist directory while
     * other tests use it. npm 10 runs that script despite --ignore-scripts, so its shell is set to
     * the no-op `true`.
     */
    pack: (packageDirectories) =>
      runCommand(ROOT, [
        'npm',
        'pack',
        '--script-shell=true',
        `--pack-destination=${directory}`,
        ...packageDirectories,
      ]),
    async publint(name) {
      const { buffer } = new Uint8Array(readFileSync(getTarballPath(name)));
      return (await publint({ pack: { tarball: buffer } })).messages;
    },
    /**
     * Creates a project with only these packed packages and their dependencies, and returns its
     * path.
     */
    async install(names) {
      const project = mkdtempSync(join(directory, 'project-'));
      writeFileSync(join(project, 'package.json'), '{}');
      const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
      await runCommand(project, ['npm', 'install', ...flags, ...names.map(getTarballPath)]);
      return project;
    },
  };
}

/** The fenced blocks of a Markdown file. */
export function readCodeBlocks(file) {
  return [...readFileSync(file, 'utf8').matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(
    ([, language, code]) => ({ language, code }),
  );
}
