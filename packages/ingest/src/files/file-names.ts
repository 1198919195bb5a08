/** Classifies files by name. Formats are detected from content, never from the name. */
import { posix } from 'node:path';

import type { Split } from '@slotflow/core';

import { parseSplitName } from '../split-names.js';

const DATA_EXTENSIONS = 'jsonl?|ndjson|csv|tsv|tab|parquet|pq|arrows?|feather|ipc|xls[xm]?|ods';
const ARCHIVE_EXTENSIONS = 'gz|zip|tar|tgz|bz2|xz|zst|7z|rar';
const DATA_NAME = new RegExp(`\\.(${DATA_EXTENSIONS}|${ARCHIVE_EXTENSIONS})$`, 'i');
const EXTENSIONS = new RegExp(
  `(?<=[^/])(\\.(${DATA_EXTENSIONS}|${ARCHIVE_EXTENSIONS}|txt))+$`,
  'i',
);

const DOCUMENT =
  /^(readme|licen[cs]e|copying|notice|changelog|citation)(\.\w+)?$|\.(md|rst|pdf|docx?|html?|png|jpe?g|svg|py|ipynb|sh|[jt]s)$/i;
const METADATA =
  /schema|ontology|descriptions|manifest|metadata|dataset_(infos?|dict)|^(state|rejected)\.json|[-_]dbase|[-_]db\./i;

/** The markers, summaries and uncommitted task output of Spark, Hadoop and Hive jobs. */
const JOB_ARTIFACT =
  /(^|\/)_(temporary|SUCCESS|(common_)?metadata|(started|committed)_[^/]+|(task_)?tmp\.[^/]+)(\/|$)/;

/** Whether any path segment of the name is a hidden, system or editor file. */
export function isHidden(name: string): boolean {
  return (
    JOB_ARTIFACT.test(name) ||
    /(^|\/)(\.[^/]|~\$|(__MACOSX|thumbs\.db|desktop\.ini)(\/|$))/i.test(name)
  );
}

/** Whether `name` is a documentation or code file, which may contain example dialogs. */
export function isDocument(name: string): boolean {
  return DOCUMENT.test(posix.basename(name));
}

/** Whether a file called `name` must contain dialogs, so that having none is an error. */
export function isDialogFileName(name: string): boolean {
  return DATA_NAME.test(name) && !METADATA.test(posix.basename(name));
}

export function stripExtensions(name: string): string {
  return name.replace(EXTENSIONS, '');
}

/**
 * Returns the split of a list file such as `valListFile.txt`, or undefined for any other `name`.
 */
export function parseListFileSplit(name: string): Split | undefined {
  const match = /^(\w+)ListFile$/i.exec(stripExtensions(posix.basename(name)));
  return match ? parseSplitName(match[1]!) : undefined;
}
