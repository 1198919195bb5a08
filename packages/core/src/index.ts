/** The entry point for Node: the browser's exports, and files, locks, workers and seeded generators. */
export {
  type ArrowFileWriter,
  createArrowFile,
  readArrowFiles,
  writeArrowFile,
} from './arrow-file.js';
export * from './browser.js';
export { getCacheDirectory, getUserCacheDirectory } from './cache-directory.js';
export {
  type Corpus,
  type Manifest,
  MANIFEST_FILE,
  openCorpus,
  type SplitEntry,
} from './corpus.js';
export {
  FORMAT_VERSION,
  formatJson,
  readJsonFile,
  replaceBigints,
  writeJsonFile,
} from './json-file.js';
export { withLock } from './lock.js';
export { OUTPUT_MANIFEST_FILE, readOutputManifest } from './output-manifest.js';
export { fetchWithProxy } from './proxy-fetch.js';
export { createRandom, type Random } from './random.js';
export { replaceFile } from './replace-file.js';
export { shuffle } from './shuffle.js';
export { serveStage, startWorkerStage, type WorkerStage } from './worker-stage.js';
