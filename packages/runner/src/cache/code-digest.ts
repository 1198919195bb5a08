import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

import { digestJson } from '../digests.js';

/** Returns the digest of the .js files under `directory`. */
export function digestScripts(directory: string): string {
  const scripts = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.js'),
  );
  return digestJson(
    scripts.sort().map((name) => [name, readFileSync(join(directory, name), 'utf8')]),
  );
}

const packageDigests = new Map<string, string>();

/**
 * Returns the digest of `distDirectory`, its package's dependency list and, recursively, its
 * @slotflow dependencies.
 */
export function digestBuild(distDirectory: string): string {
  return packageDigests.getOrInsertComputed(distDirectory, () => {
    const manifestPath = join(distDirectory, '..', 'package.json');
    const { dependencies } = JSON.parse(readFileSync(manifestPath, 'utf8')) as {
      dependencies: object;
    };
    const workspaceDigests = Object.keys(dependencies)
      .filter((name) => name.startsWith('@slotflow/'))
      .map((name) => digestPackage(name, manifestPath));
    return digestJson([digestScripts(distDirectory), dependencies, workspaceDigests]);
  });
}

/** Returns `digestBuild` of the package `name`, resolved from `importer`, a file path or URL. */
export function digestPackage(name: string, importer: string): string {
  return digestBuild(dirname(createRequire(importer).resolve(name)));
}
