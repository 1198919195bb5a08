/**
 * Shards a stage that maps each input batch to one output batch. Batches are distributed
 * round-robin and merged in the same order, so the output equals that of a single process.
 */
import { rename } from 'node:fs/promises';
import { join } from 'node:path';

import {
  type ArrowFileWriter,
  type Batch,
  createArrowFile,
  createSource,
  type Dialog,
  dialogTable,
  readArrowFiles,
  type Source,
  type Table,
  writeArrowFile,
} from '@slotflow/core';

import type { TaskContext } from '../context.js';
import { digestFile } from '../digests.js';
import { checkTasks, runTasks, type Task, type TaskGroup } from './run-tasks.js';

const OUTPUT = 'output.arrow';

/** The input of one shard task. */
export interface Shard<Settings> {
  /** The path of an Arrow file with the shard's dialogs. */
  readonly dialogs: string;
  readonly settings: Settings;
}

interface ShardedStage<Settings, Row> extends Omit<TaskGroup, 'directory'> {
  readonly shardCount: number;
  /** The stage's settings, passed to each task as JSON. */
  readonly settings: Settings;
  /** The table definition of the output rows. */
  readonly table: Table<Row>;
  /**
   * The scratch directory of a cache entry whose key covers the code, `settings` and their files.
   */
  readonly scratch: string;
}

/** Writes `batches` round-robin to at most `shardCount` files, and returns their paths. */
async function distributeBatches(
  batches: AsyncIterable<Batch<Dialog>>,
  shardCount: number,
  directory: string,
): Promise<string[]> {
  const getShardPath = (shard: number): string => join(directory, `${shard + 1}.arrow`);
  const files: ArrowFileWriter<Dialog>[] = [];
  await using openFiles = new AsyncDisposableStack();
  let batchCount = 0;
  for await (const batch of batches) {
    const shard = batchCount++ % shardCount;
    files[shard] ??= openFiles.adopt(
      await createArrowFile(getShardPath(shard), dialogTable),
      (file) => file.close(),
    );
    await files[shard].write(batch);
  }
  return files.map((_, shard) => getShardPath(shard));
}

function mergeShards<Row>(files: readonly string[], table: Table<Row>): Source<Batch<Row>> {
  return createSource(async function* () {
    const iterators = files.map((file) => readArrowFiles([file], table)[Symbol.asyncIterator]());
    try {
      for (let batchIndex = 0; iterators.length > 0; batchIndex++) {
        const next = await iterators[batchIndex % iterators.length]!.next();
        if (next.done) return;
        yield next.value;
      }
    } finally {
      for (const iterator of iterators) await iterator.return?.();
    }
  });
}

/**
 * Runs the shard tasks, and returns their merged output, which is readable while `scratch` exists.
 */
export async function mapInShards<Settings, Row>(
  dialogs: Source<Batch<Dialog>>,
  { shardCount, settings, table, scratch, ...group }: ShardedStage<Settings, Row>,
  context: TaskContext,
): Promise<Source<Batch<Row>>> {
  const { signal } = context;
  const files = await distributeBatches(dialogs.open({ signal }), shardCount, scratch);
  const tasks: Task<Shard<Settings>>[] = [];
  for (const [index, file] of files.entries()) {
    // Named by content digest, so that an orphaned task never reads another task's input.
    const key = await digestFile(file);
    const input = { dialogs: join(scratch, `${key}.arrow`), settings };
    await rename(file, input.dialogs);
    tasks.push({ label: `shard ${index + 1}`, key, input });
  }
  const endedTasks = await runTasks({ ...group, directory: scratch }, tasks, context);
  return mergeShards(
    checkTasks(endedTasks, context).map((directory) => join(directory, OUTPUT)),
    table,
  );
}

/** Runs `stage` on one shard, in a worker process that `mapInShards` started. */
export function mapShard<Row>(
  { dialogs }: Shard<unknown>,
  stage: (dialogs: Source<Batch<Dialog>>) => Source<Batch<Row>>,
  { table, out, signal }: { table: Table<Row>; out: string; signal: AbortSignal },
): Promise<void> {
  const mapped = stage(readArrowFiles([dialogs], dialogTable));
  return writeArrowFile(join(out, OUTPUT), table, mapped.open({ signal }));
}
