/** Loads the gold for scoring, from a corpus or from a file in a predictions format. */
import {
  type Batch,
  createRowSource,
  type Dialog,
  dialogTable,
  InputError,
  readAllRows,
  type Source,
  type Split,
} from '@slotflow/core';

import type { ReadOptions } from '../read-dialogs.js';
import { readGoldStates } from './read-gold-states.js';

/** The gold dialogs of all splits. */
export interface Gold {
  readonly origin: string;
  readonly dialogs: readonly Dialog[];
  /** False if the splits are defaults: test for a state file, hash-assigned for a corpus. */
  readonly splitsDeclared: boolean;
}

export interface GoldOptions extends ReadOptions {
  readonly signal?: AbortSignal;
  /** Opens `paths` if they are a corpus. Default: `readDialogs`. */
  readonly openCorpus?: (
    paths: readonly string[],
    options: ReadOptions,
  ) => Promise<Source<Batch<Dialog>>>;
}

/** Reads a corpus, or a file in a predictions format. The corpus readers are loaded lazily. */
export async function readGold(
  paths: readonly string[],
  { signal, openCorpus, ...settings }: GoldOptions = {},
): Promise<Gold> {
  const origin = paths.join(', ');
  const states = paths.length === 1 && !settings.format ? await readGoldStates(origin) : undefined;
  if (!states) {
    const openDialogs = openCorpus ?? (await import('../read-dialogs.js')).readDialogs;
    let splitsDeclared = true;
    const onEnd = (input: { splitsDeclared: boolean }): void => void ({ splitsDeclared } = input);
    const source = await openDialogs(paths, { ...settings, onEnd });
    const dialogs = await Array.fromAsync(dialogTable.rows(source).open({ signal }));
    return { origin, dialogs, splitsDeclared };
  }
  let dialogs = (await readAllRows(dialogTable, states, signal)).map((dialog) => ({
    ...dialog,
    split: settings.asSplit ?? dialog.split,
  }));
  const splitsDeclared = dialogs.some(({ split }) => split !== 'test');
  if (settings.domains) {
    const filter = new (await import('../domain-filter.js')).DomainFilter(settings.domains);
    dialogs = dialogs.flatMap((dialog) => filter.filterDialog(dialog) ?? []);
    filter.finish(origin, { add: (note) => settings.onNote?.(note) });
  }
  return { origin, dialogs, splitsDeclared };
}

/** Returns the dialogs of `split`, or all dialogs if `split` is undefined. */
export function selectGoldSplit(
  { origin, dialogs }: Gold,
  split: Split | undefined,
): Source<Batch<Dialog>> {
  const selected = dialogs.filter((dialog) => !split || dialog.split === split);
  if (selected.length > 0) return createRowSource(dialogTable, async () => selected);
  const availableSplits = [...new Set(dialogs.map((dialog) => dialog.split))];
  throw new InputError({
    file: origin,
    cause: `it has no ${split} split`,
    remedy: `Score a split that it has: ${availableSplits.join(', ')}.`,
  });
}

/**
 * Returns the ids of the `scored` dialogs whose text is in an earlier gold split, or undefined if
 * all splits are scored.
 */
export async function findScoredDuplicateIds(
  { dialogs }: Gold,
  scored: Source<Batch<Dialog>>,
): Promise<ReadonlySet<string> | undefined> {
  const rows = await readAllRows(dialogTable, scored);
  // A state file has no text to compare.
  const hasText = rows.some(({ turns }) => turns.some(({ text }) => text !== ''));
  if (rows.length === dialogs.length || !hasText) return undefined;
  const { findDuplicateIds } = await import('../duplicates.js');
  const ids = await findDuplicateIds((split) => dialogs.filter((dialog) => dialog.split === split));
  return ids[rows[0]!.split];
}

/** Selects `split` if set, or else the declared test split, or else all of `gold`. */
export function selectScoredGold(
  gold: Gold,
  split: Split | undefined,
  onNote?: (text: string) => void,
): Source<Batch<Dialog>> {
  const testCount = gold.dialogs.filter((dialog) => dialog.split === 'test').length;
  const hasTest = testCount === gold.dialogs.length || (testCount > 0 && gold.splitsDeclared);
  if (!split && !hasTest) {
    onNote?.(
      'The gold declares no test split, so all of it is scored. Option `split` selects a part.',
    );
  }
  return selectGoldSplit(gold, split ?? (hasTest ? 'test' : undefined));
}
