/** Detects dialogs with the same text, which inflate a score if they are in different splits. */
import { createRandom, type Dialog, getRounds, type Split, SPLITS } from '@slotflow/core';

const TURN_SEPARATOR = 0;

/**
 * Indexed by UTF-16 code unit: 1 for white space and punctuation. A lookup is much faster than
 * `replace`.
 */
let ignoredCodeUnits: Uint8Array | undefined;

/**
 * Returns a fingerprint that is equal for dialogs whose utterances differ only in case, white
 * space, punctuation or Unicode form.
 */
export function fingerprintDialog({ turns }: Pick<Dialog, 'turns'>): string {
  const isIgnored = (ignoredCodeUnits ??= Uint8Array.from({ length: 2 ** 16 }, (_, code) =>
    Number(/[\s\p{P}]/u.test(String.fromCharCode(code))),
  ));
  // Two 32-bit multiplicative hashes, computed in one pass because every ingested dialog needs one.
  let [high, low] = [0x811c9dc5, 0x1b873593];
  for (const turn of turns) {
    const text = turn.text.normalize('NFKC').toLowerCase();
    for (let i = 0; i <= text.length; i++) {
      const code = i < text.length ? text.charCodeAt(i) : TURN_SEPARATOR;
      if (isIgnored[code]) continue;
      high = Math.imul(high ^ code, 0x01000193);
      low = Math.imul((low ^ code) + (low >>> 15), 0x85ebca6b);
    }
  }
  return `${high} ${low}`;
}

type Dialogs = Iterable<Dialog> | AsyncIterable<Dialog>;

/**
 * Returns, for each split, the ids of the dialogs whose text occurs in an earlier split. The split
 * order is train, dev, test.
 */
export async function findDuplicateIds(
  readSplit: (split: Split) => Dialogs,
): Promise<Record<Split, Set<string>>> {
  const duplicateIds = {
    train: new Set<string>(),
    dev: new Set<string>(),
    test: new Set<string>(),
  };
  const firstSplits = new Map<string, Split>();
  for (const split of SPLITS) {
    for await (const dialog of readSplit(split)) {
      const fingerprint = fingerprintDialog(dialog);
      const firstSplit = firstSplits.get(fingerprint);
      if (!firstSplit) firstSplits.set(fingerprint, split);
      else if (firstSplit !== split) duplicateIds[split].add(dialog.id);
    }
  }
  return duplicateIds;
}

const DEV_FRACTION = 0.1;

interface Candidate {
  readonly id: string;
  readonly fingerprint: string;
  readonly roundCount: number;
  readonly isLabelled: boolean;
}

export interface DevSelection {
  readonly ids: ReadonlySet<string>;
  readonly roundCount: number;
  /** The number of labelled dialogs among `ids`. */
  readonly labelledCount: number;
  /** The number of labelled dialogs in `train`. */
  readonly totalLabelledCount: number;
}

/**
 * Selects a tenth of the labelled dialogs of `train` as dev, each with all its duplicates. If all
 * have the same text no such selection exists, and they are selected individually.
 */
export async function selectDevDialogs(train: Dialogs): Promise<DevSelection> {
  const candidates: Candidate[] = [];
  for await (const dialog of train) {
    const rounds = getRounds(dialog);
    candidates.push({
      id: dialog.id,
      fingerprint: fingerprintDialog(dialog),
      roundCount: rounds.length,
      isLabelled: rounds.some(({ state }) => state),
    });
  }
  const countLabelledDialogs = (dialogs: readonly Candidate[]): number =>
    dialogs.filter(({ isLabelled }) => isLabelled).length;
  const groupBy = (
    key: 'fingerprint' | 'id',
  ): { dialogs: Candidate[]; size: number; draw: number }[] =>
    [...Map.groupBy(candidates, (dialog) => dialog[key]).values()]
      .map((dialogs) => ({
        dialogs,
        size: countLabelledDialogs(dialogs),
        draw: createRandom('dev', dialogs[0]!.id).next(),
      }))
      .filter(({ size }) => size > 0)
      .sort((a, b) => a.draw - b.draw);
  let groups = groupBy('fingerprint');
  if (groups.length < 2) groups = groupBy('id');
  const totalLabelledCount = countLabelledDialogs(candidates);
  let capacity = Math.ceil(totalLabelledCount * DEV_FRACTION);
  let selectedGroups = groups.filter(({ size }) => {
    if (size > capacity) return false;
    capacity -= size;
    return true;
  });
  if (selectedGroups.length === 0)
    selectedGroups = groups.sort((a, b) => a.size - b.size).slice(0, 1);
  const selected = selectedGroups.flatMap(({ dialogs }) => dialogs);
  return {
    ids: new Set(selected.map(({ id }) => id)),
    roundCount: selected.reduce((sum, { roundCount }) => sum + roundCount, 0),
    labelledCount: countLabelledDialogs(selected),
    totalLabelledCount,
  };
}
