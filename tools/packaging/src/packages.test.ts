import { cpSync, existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { beforeAll, describe, expect, it } from 'vitest';

import { createUserDirectory, readCodeBlocks } from './user-directory.fixture.js';
import { listShippedPackages, ROOT } from './workspace.js';

const WITHOUT_TENSORFLOW = /\/(core|ingest|label|pack|evaluate|runner)$/;
const EXAMPLES_LOAD_TENSORFLOW = /\/(tensor|track|train)$/;
/** Appended to an example, it prints the paths of the process's shared libraries. */
const PRINT_LIBRARIES = 'console.log(process.report.getReport().sharedObjects.join("\\n"));';

const user = createUserDirectory();
const packages = listShippedPackages();
beforeAll(() => user.pack(packages.map(({ directory }) => directory)));

/**
 * The workspace packages are unpublished, so each tarball is installed with its workspace
 * dependencies.
 */
function listWithDependencies(name) {
  const declared = packages.find((entry) => entry.name === name)?.dependencies;
  return declared
    ? [...new Set([name, ...Object.keys(declared).flatMap(listWithDependencies)])]
    : [];
}

describe.each(packages)('$name', ({ name, directory }) => {
  it('passes publint', async () => {
    expect(await user.publint(name)).toEqual([]);
  });

  it('installs alone from its tarball, and runs its README examples', async () => {
    const project = await user.install(listWithDependencies(name));
    const examples = readCodeBlocks(join(directory, 'README.md')).filter(
      (entry) => entry.language === 'js',
    );
    expect(examples).not.toEqual([]);

    const omitsTensorflow = WITHOUT_TENSORFLOW.test(name);
    const tensorflowPaths = [];
    for (const { code } of examples) {
      const script = join(project, 'example.mjs');
      writeFileSync(script, code + PRINT_LIBRARIES);
      const workDirectory = mkdtempSync(join(project, 'work-'));
      cpSync(join(ROOT, 'apps/pipeline/stored/v1/onepass'), join(workDirectory, 'out/model'), {
        recursive: true,
      });
      const stdout = await user.run(workDirectory, [process.execPath, script]);
      tensorflowPaths.push(...stdout.split('\n').filter((line) => line.includes('/libtensorflow')));
    }
    expect(readdirSync(join(project, 'node_modules'))).not.toContain('@tensorflow');
    expect(existsSync(join(project, 'node_modules/@slotflow/tensor'))).toBe(!omitsTensorflow);
    expect(tensorflowPaths.length > 0).toBe(EXAMPLES_LOAD_TENSORFLOW.test(name));
    // The runtime belongs in the user's cache directory, outside the installed packages.
    expect(tensorflowPaths.filter((path) => path.startsWith(project))).toEqual([]);
  });
});
