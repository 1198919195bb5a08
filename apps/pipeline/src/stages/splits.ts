import type { Split } from '@slotflow/core';
import { openTrainingSplits, type TrainingSplits } from '@slotflow/ingest';
import {
  digestJson,
  type Digests,
  type HashedDirectory,
  type Reporter,
  selectFiles,
} from '@slotflow/runner';

/** The splits of a corpus, with the digests that cache keys need. */
export interface Splits extends TrainingSplits {
  readonly corpus: HashedDirectory;
  /** Returns the digests of the files that `splits` are read from. */
  getDigests(...splits: Split[]): Digests;
}

export async function openSplits(
  corpus: HashedDirectory,
  origin: string,
  reporter: Reporter,
): Promise<Splits> {
  const splits = await openTrainingSplits(corpus.path, { origin, onNote: reporter.note });
  const { heldOutIds } = splits;
  const getDigests = (...names: Split[]): Digests => ({
    ...(heldOutIds && { heldOut: digestJson([...heldOutIds]) }),
    ...selectFiles(corpus, ...names.map((name) => (heldOutIds && name === 'dev' ? 'train' : name)))
      .files,
  });
  return { ...splits, corpus, getDigests };
}
