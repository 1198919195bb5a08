import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

export interface Package {
  readonly directory: string;
  readonly name: string;
  readonly version: string;
  readonly exports: Readonly<Record<string, unknown>>;
  readonly files: readonly string[];
  readonly dependencies: Readonly<Record<string, string>>;
}

export function readPackage(directory: string): Package {
  return {
    ...(JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8')) as Package),
    directory,
  };
}

/** Lists the product's packages, excluding the tools. */
export function listShippedPackages(): Package[] {
  return ['packages', 'apps'].flatMap((group) =>
    readdirSync(join(ROOT, group), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => readPackage(join(ROOT, group, name))),
  );
}
