import { openCorpus } from '@slotflow/core';
import {
  ingest,
  type IngestManifest,
  type IngestSettingsInput,
  ingestSettingsSchema,
  ingestShard,
  listInputs,
  type ShardOptions,
} from '@slotflow/ingest';
import {
  checkTasks,
  digestFile,
  type Digests,
  type HashedDirectory,
  runCachedStage,
  runTasks,
} from '@slotflow/runner';

import type { Context } from '../context.js';
import { createStageKey } from './stage-key.js';

export interface Ingested {
  readonly corpus: HashedDirectory;
  readonly manifest: IngestManifest;
  readonly inputs: Digests;
}

/** Returns the name and digest of each input file under `paths`. */
export async function digestInputs(paths: readonly string[]): Promise<[string, string][]> {
  const digests: [string, string][] = [];
  for (const { path, name } of await listInputs(paths))
    digests.push([name, await digestFile(path)]);
  return digests;
}

export function runIngestTask(
  { paths, ...options }: Omit<ShardOptions, 'signal'> & { readonly paths: readonly string[] },
  out: string,
  { signal }: Context,
): Promise<void> {
  return ingestShard(paths, out, { ...options, signal });
}

export async function runIngestStage(
  paths: readonly string[],
  settings: IngestSettingsInput,
  context: Context,
): Promise<Ingested> {
  const { reporter, signal, execution } = context;
  const digests = await digestInputs(paths);
  const key = [digests, ingestSettingsSchema.safeParse(settings).data ?? settings];
  const corpus = await runCachedStage(
    createStageKey('ingest', ['ingest'], key),
    context,
    async ({ out, scratch }) => {
      async function runShards(fileCount: number): Promise<string[]> {
        const count = Math.min(fileCount, execution.shards!);
        const tasks = Array.from({ length: count }, (_, index) => ({
          label: `shard ${index + 1}`,
          key: [key, index, count],
          input: { ...settings, paths, shard: { index, count } },
        }));
        return checkTasks(
          await runTasks({ name: 'ingest', kind: 'ingest', directory: scratch }, tasks, context),
          context,
        );
      }

      await ingest(paths, out, {
        ...settings,
        signal,
        shards: execution.shards ? runShards : undefined,
        onProgress: (done, total) => reporter.progress('ingest', done, total),
      });
    },
  );
  const manifest = (await openCorpus(corpus.path)).manifest as IngestManifest;
  for (const note of manifest.notes) reporter.note(note);
  return { corpus, manifest, inputs: Object.fromEntries(digests) };
}
