import root from './package.json' with { type: 'json' };

export default {
  // A type in an exported signature stays exported, so that declarations can name it.
  ignoreExportsUsedInFile: { interface: true, type: true },
  ignore: ['bundle/**'],
  ignoreBinaries: ['mount', 'umount'],
  workspaces: {
    // Dependencies of the bundle. A test in tools/packaging checks that they match the packages.
    '.': { ignoreDependencies: Object.keys(root.dependencies) },
    'packages/train': { entry: ['src/batch-worker.ts'] },
    'apps/pipeline': { entry: ['src/recipe/write-json-schema.ts'] },
    // Scripts, which are run by hand or as child processes.
    'tools/benchmarks': { entry: ['src/*.ts', 'src/rows/*-ours.ts'], includeEntryExports: true },
  },
};
