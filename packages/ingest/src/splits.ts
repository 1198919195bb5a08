import { hash } from 'node:crypto';

import { InputError, quoteText, type Split, SPLITS } from '@slotflow/core';

import { fingerprintDialog } from './duplicates.js';
import type { InputFile } from './files/input-file.js';
import { IdTable } from './id-table.js';
import { type Notes } from './notes.js';
import type { CheckedDialog } from './parse-dialog-file.js';
import { RecordError } from './record-error.js';
import type { IngestSettings } from './settings.js';
import { normalizeId } from './side-files.js';
import { findSplitInPath, parseSplitName } from './split-names.js';

/**
 * Hashes `key` to a split, 80/10/10. Changing the hash would reassign the dialogs of every existing
 * corpus.
 */
function hashSplit(key: string): Split {
  const bucket = parseInt(hash('sha256', key).slice(0, 8), 16) % 10;
  return bucket < 8 ? 'train' : bucket === 8 ? 'dev' : 'test';
}

export type SplitAssigner = (dialog: CheckedDialog, location: string) => Split;

/** Assigns each dialog's split, and rejects input that declares a split for only some dialogs. */
export class SplitChooser {
  private first: { declared: boolean; location: string } | undefined;
  /** Maps a dialog's fingerprint to its split's index in `SPLITS`, plus 1. */
  private readonly hashedSplits = new IdTable();

  constructor(
    private readonly settings: Pick<IngestSettings, 'asSplit' | 'splitBy'>,
    private readonly notes: Notes,
  ) {}

  /** False if the splits were assigned by hash. */
  get declared(): boolean {
    return this.first?.declared ?? true;
  }

  createAssigner(file: InputFile, lists: ReadonlyMap<string, Split>): SplitAssigner {
    const { asSplit } = this.settings;
    if (asSplit) return () => asSplit;
    const pathSplit = findSplitInPath(file.name);
    return (dialog, location) => {
      let split = parseDeclaredSplit(dialog) ?? lists.get(normalizeId(dialog.id));
      if (!split && lists.size > 0) split = 'train';
      if (!split && pathSplit)
        this.notes.addListItem('Splits taken from file or directory names', (split = pathSplit));
      const key = split ? dialog.id : dialog.splitKey;
      if (typeof key !== 'string') throw new RecordError(key.reason, key.remedy);
      this.checkConsistency(split !== undefined, file, location);
      return split ?? this.assignHashSplit(dialog, key);
    };
  }

  /** A duplicate gets the split of its first copy, unless `splitBy` assigns it to a group. */
  private assignHashSplit(dialog: CheckedDialog, key: string): Split {
    const hashedSplit = hashSplit(key);
    if (this.settings.splitBy) return hashedSplit;
    const stored = this.hashedSplits.update(
      fingerprintDialog(dialog),
      (previous) => previous || SPLITS.indexOf(hashedSplit) + 1,
    );
    if (stored === 0) return hashedSplit;
    this.notes.incrementCount('Duplicate dialogs, each kept in the split of its first copy');
    return SPLITS[stored - 1]!;
  }

  private checkConsistency(declared: boolean, file: InputFile, location: string): void {
    if (!this.first) {
      this.first = { declared, location: `${file.label}, ${location}` };
      const { splitBy } = this.settings;
      if (!declared) {
        this.notes.add(
          `The input names no splits: drawn 80/10/10 from a hash of ${splitBy ?? 'the id'}.`,
        );
      } else if (splitBy) this.notes.add('splitBy is not used, as the input names its splits.');
    }
    if (declared === this.first.declared) return;
    throw new InputError({
      file: file.label,
      record: location,
      cause: `this dialog has ${declared ? 'a' : 'no'} split, but the one at ${this.first.location} has ${declared ? 'none' : 'one'}`,
      remedy:
        'Give every dialog a split or none, in its record or its file name, or pass --as-split.',
    });
  }
}

function parseDeclaredSplit({ split: splitName }: CheckedDialog): Split | undefined {
  if (!splitName?.trim()) return undefined;
  const split = parseSplitName(splitName);
  if (split) return split;
  throw new RecordError(
    `the split ${quoteText(splitName)} is unknown`,
    'Use train, dev or test, or pass --as-split.',
  );
}
