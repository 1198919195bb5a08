import { stat } from 'node:fs/promises';

import {
  type Batch,
  createRowSource,
  type Dialog,
  dialogTable,
  isJsonObject,
  type Source,
} from '@slotflow/core';

import {
  ARROW_MAGIC,
  gunzipFile,
  isGzipFile,
  openDiskFile,
  readHead,
  startsWithMagic,
} from '../files/input-file.js';
import { readLeadingText } from '../files/text.js';
import { hasStateKey, readStateFile } from './state-file.js';
import { isSingleDialog } from './state-records.js';

/** The number of characters read for format detection, enough for the first rounds of any file. */
const HEAD_LENGTH = 16 * 1024;

/** Keys that identify an utterance or a dialog, and therefore a corpus file. */
const CORPUS_KEYS = /^(speaker|role|turns|messages|log|dialogue)$/i;

/**
 * Reads gold from a file in a predictions format, as dialogs with empty text. The split defaults to
 * test. Returns undefined for any other path, based on the file's first kilobytes or its Arrow
 * schema.
 */
export async function readGoldStates(path: string): Promise<Source<Batch<Dialog>> | undefined> {
  // The corpus reader reports the error for a path that cannot be opened.
  if (!(await isStateFile(path).catch(() => false))) return undefined;
  const dialogs = (await readStateFile(path)).map(({ id, split = 'test', states }): Dialog => ({
    id,
    split,
    turns: states.map((state) => ({ speaker: 'user', text: '', state })),
  }));
  return createRowSource(dialogTable, async () => dialogs);
}

async function isStateFile(path: string): Promise<boolean> {
  const stats = await stat(path);
  if (!stats.isFile()) return false;
  const diskFile = openDiskFile({ path, name: path, size: stats.size });
  const file = (await isGzipFile(diskFile)) ? gunzipFile(diskFile) : diskFile;
  if (startsWithMagic(await readHead(file), ARROW_MAGIC)) {
    const { readArrowColumnNames } = await import('../records/arrow.js');
    return (await readArrowColumnNames(file)).includes('rounds');
  }
  const text = (await readLeadingText(file, HEAD_LENGTH)).text.slice(0, HEAD_LENGTH);
  if (!/^\s*[[{]/.test(text)) return false;
  // jsonc-parser returns a partial tree for truncated text.
  const { parseTree, getNodeValue } = await import('jsonc-parser');
  const [first]: unknown[] = [getNodeValue(parseTree(text)!)].flat();
  if (!isJsonObject(first)) return false;
  if (isSingleDialog(first)) return Array.isArray(first.rounds) && !first.rounds.some(isUtterance);
  const lists = Object.values(first);
  if (!lists.every(Array.isArray)) return false;
  const rounds: unknown[] = lists.flat();
  return !rounds.some(isUtterance) && (rounds.some(hasStateKey) || areUnwrappedStateTrees(rounds));
}

function isUtterance(entry: unknown): boolean {
  return isJsonObject(entry) && Object.keys(entry).some((key) => CORPUS_KEYS.test(key));
}

function areUnwrappedStateTrees(rounds: readonly unknown[]): boolean {
  const isTree = (round: unknown): boolean =>
    isJsonObject(round) && Object.values(round).every(isJsonObject);
  return rounds.some(isTree) && rounds.every((round) => round === null || isTree(round));
}
