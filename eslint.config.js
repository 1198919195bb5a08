import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import importSort from 'eslint-plugin-simple-import-sort';
import globals from 'globals';
import ts from 'typescript-eslint';

/** A package may import only the packages that precede it in this list. */
const LAYERS = [
  'core',
  'ingest',
  'label',
  'pack',
  'evaluate',
  'tensor',
  'models',
  'track',
  'train',
  'runner',
  'pipeline',
];

const layerRules = LAYERS.map((name, index) => ({
  files: [`{packages,apps}/${name}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          ...LAYERS.slice(index + 1).map((later) => ({
            group: [`@slotflow/${later}`],
            message: `${name} comes before ${later}: a package may import only earlier LAYERS.`,
          })),
          ...(name === 'runner'
            ? [
                {
                  group: ['@slotflow/*', '!@slotflow/core'],
                  message: 'runner may import only core.',
                },
              ]
            : []),
          ...(name === 'tensor'
            ? []
            : [{ group: ['@tensorflow/*'], message: 'Only tensor imports TensorFlow.' }]),
          { regex: '^(\\.\\./)+[^./]+/(src|dist)/', message: 'Import other packages by name.' },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['**/dist', 'bundle', 'out', '.nx', '**/.venv'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    languageOptions: { globals: globals.node },
    plugins: { 'import-sort': importSort },
    rules: {
      'import-sort/imports': 'error',
      'import-sort/exports': 'error',
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // With noUncheckedIndexedAccess, `!` marks an index that is known to be in range.
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['**/*.test.ts', '**/*.fixture.ts'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  layerRules,
);
