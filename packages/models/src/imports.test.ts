import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, it } from 'vitest';

/**
 * Returns the import declarations of the source files that match `pattern`, except type-only
 * imports.
 */
function listRuntimeImports(pattern) {
  const cwd = import.meta.dirname;
  const files = globSync(pattern, { cwd, exclude: ['**/*.test.ts', '**/*.fixture.ts'] });
  const imports = files.flatMap((file) =>
    [
      ...readFileSync(join(cwd, file), 'utf8').matchAll(/^import (?!type )([^;]+) from '(.+)';/gm),
    ].map(([, names, specifier]) => ({ file, names, specifier })),
  );
  expect(imports.length).toBeGreaterThan(0);
  return imports;
}

it('builds networks from named ops only, so that an exporter has a closed op set', () => {
  const rawOpImports = listRuntimeImports('**/*.ts').filter(
    ({ names, specifier }) => specifier === '@slotflow/tensor' && /\bnative\b|\*/.test(names),
  );
  expect(rawOpImports).toEqual([]);
});

it('imports no graph code, backend or Node module into a decoder', () => {
  const forbiddenImports = listRuntimeImports('decoding/**/*.ts').filter(({ file, specifier }) =>
    specifier.startsWith('.')
      ? !join(file, '..', specifier).startsWith('decoding/')
      : /^(node:|@slotflow\/tensor|@tensorflow\/)/.test(specifier),
  );
  expect(forbiddenImports).toEqual([]);
});
