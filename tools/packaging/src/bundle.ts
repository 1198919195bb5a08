/**
 * Copies the built packages to bundle/node_modules, as none is published on its own. They stay
 * separate packages, so that worker files and the stage cache's code digests work as in a checkout.
 */
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

import { listShippedPackages, ROOT } from './workspace.js';

const bundle = join(ROOT, 'bundle');
rmSync(bundle, { recursive: true, force: true });
for (const { directory, name, files, exports } of listShippedPackages()) {
  for (const file of ['package.json', ...files]) {
    cpSync(join(directory, file), join(bundle, 'node_modules', name, file), { recursive: true });
  }
  // `slotflow/track` and the like: an export may not point into a node_modules directory itself.
  // Each entry file re-exports by package name, so the package's export conditions still apply.
  for (const subpath of Object.keys(exports).filter((key) => !key.endsWith('.json'))) {
    const entryPath = join(bundle, basename(name), subpath);
    mkdirSync(dirname(entryPath), { recursive: true });
    for (const extension of ['.js', '.d.ts']) {
      writeFileSync(entryPath + extension, `export * from '${name}${subpath.slice(1)}';\n`);
    }
  }
}
cpSync(join(ROOT, 'apps/pipeline/dist/recipe.schema.json'), join(ROOT, 'recipe.schema.json'));
