export { digestBuild, digestPackage, digestScripts } from './cache/code-digest.js';
export {
  type CacheEntry,
  listCacheEntries,
  listOtherCacheDirectories,
  pruneCacheEntries,
} from './cache/contents.js';
export type { StageKey } from './cache/entry.js';
export { digestFilesOnce } from './cache/memoized-digests.js';
export { runCachedStage, withScratchDirectory } from './cache/stage-cache.js';
export type { Execution, RunContext, StageRecord, TaskContext } from './context.js';
export {
  digestFile,
  digestJson,
  type Digests,
  type HashedDirectory,
  isPathUnder,
  listTopLevelNames,
  scanDirectory,
  selectFiles,
} from './digests.js';
export { createDiskFullHandler, ExecutionError, ReadOnlyCacheError } from './errors.js';
export type { Executor } from './executors/executor.js';
export { runLocally } from './executors/local.js';
export { runOnSlurm } from './executors/slurm.js';
export { checkOutputDirectory, publishOutputs } from './output/output-directory.js';
export { checkOutputFile, recordOutputFile } from './output/output-file.js';
export { formatDuration, type Reporter } from './reporter.js';
export { readSweepGrid, type SweepCell, type SweepGrid } from './sweep-grid.js';
export { executeTask } from './tasks/execute-task.js';
export { mapInShards, mapShard, type Shard } from './tasks/map-in-shards.js';
export { checkTasks, runTasks, type Task, type TaskGroup } from './tasks/run-tasks.js';
