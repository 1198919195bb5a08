import { getCacheDirectory } from '@slotflow/core';
import {
  type CacheEntry,
  listCacheEntries,
  listOtherCacheDirectories,
  pruneCacheEntries,
} from '@slotflow/runner';
import prettyBytes from 'pretty-bytes';

import { formatColumns, printJson, printLines } from '../summary.js';

const DAY_MS = 24 * 3600 * 1000;

interface PruneFlags {
  readonly olderThan?: number;
  readonly unfinished?: true;
  readonly dryRun?: true;
}

function formatState({ state, stage, inUse }: CacheEntry): string {
  const unfinishedLabel = stage === 'train' ? 'checkpoint of an unfinished run' : 'unfinished';
  if (inUse) return state === 'done' ? 'in use' : `in use, ${unfinishedLabel}`;
  return state === 'unfinished' ? unfinishedLabel : state;
}

function formatEntryTable(entries: readonly CacheEntry[]): string[] {
  if (entries.length === 0) return [];
  const rows = entries.map((entry) => [
    entry.name,
    prettyBytes(entry.bytes),
    entry.lastUsed.toISOString().slice(0, 16).replace('T', ' '),
    formatState(entry),
  ]);
  return [...formatColumns([['entry', 'size', 'last used (UTC)', 'state'], ...rows]), ''];
}

function formatTotal(entries: readonly CacheEntry[]): string {
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  return `${entries.length} ${entries.length === 1 ? 'entry' : 'entries'}, ${prettyBytes(bytes)}`;
}

export async function listCache({ json }: { json?: true }): Promise<void> {
  const [entries, others] = [await listCacheEntries(), await listOtherCacheDirectories()];
  if (json) return printJson({ folder: getCacheDirectory(), entries, others });
  printLines(
    ...formatEntryTable(entries),
    `${getCacheDirectory()}: ${formatTotal(entries)}.`,
    ...others.map(({ name, bytes }) => `Never pruned: ${name}, ${prettyBytes(bytes)}.`),
  );
}

export async function pruneCache({ olderThan, unfinished, dryRun }: PruneFlags): Promise<void> {
  const exceedsMaxAge = ({ lastUsed }: CacheEntry): boolean =>
    olderThan === undefined || Date.now() - +lastUsed >= olderThan * DAY_MS;
  const { removed, retained } = await pruneCacheEntries(
    (entry) => exceedsMaxAge(entry) && (unfinished ?? entry.state !== 'unfinished'),
    dryRun ?? false,
  );
  const reasons: [string, CacheEntry[]][] = [
    ['in use', retained.filter(({ inUse }) => inUse)],
    ['recently used', retained.filter((entry) => !entry.inUse && !exceedsMaxAge(entry))],
    [
      'unfinished (--unfinished removes them)',
      retained.filter((entry) => !entry.inUse && exceedsMaxAge(entry)),
    ],
  ];
  printLines(
    ...formatEntryTable(removed),
    `${dryRun ? 'Would remove' : 'Removed'} ${formatTotal(removed)}.`,
    ...reasons.flatMap(([reason, group]) =>
      group.length > 0 ? `Kept as ${reason}: ${formatTotal(group)}.` : [],
    ),
  );
}
