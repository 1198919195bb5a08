export { generateDemo } from './demo/generate.js';
export { DomainFilter } from './domain-filter.js';
export { findDuplicateIds, fingerprintDialog, selectDevDialogs } from './duplicates.js';
export { exportLines } from './export-lines.js';
export { listInputs } from './files/disk-files.js';
export type { FormatName } from './formats/table.js';
export { ingest, type IngestManifest, type IngestOptions } from './ingest.js';
export type { Rejected, SourceEntry } from './input-reader.js';
export { PUBLIC_CORPORA, type PublicCorpus } from './public-corpora.js';
export { readDialogs, type ReadOptions } from './read-dialogs.js';
export { resolveData, type ResolveOptions } from './resolve-data.js';
export { type IngestSettings, type IngestSettingsInput, ingestSettingsSchema } from './settings.js';
export { ingestShard, type ShardOptions } from './shards.js';
export * from './state-files/index.js';
export {
  openTrainingSplits,
  type TrainingSplits,
  type TrainingSplitsOptions,
} from './training-splits.js';
