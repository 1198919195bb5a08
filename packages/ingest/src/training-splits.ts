import {
  type Batch,
  createSource,
  type Dialog,
  dialogTable,
  InputError,
  type InputProblem,
  openCorpus,
  type Source,
  type Split,
  SPLITS,
} from '@slotflow/core';

import { selectDevDialogs } from './duplicates.js';

/**
 * The splits that later stages use. If the corpus has no labelled dev split, one is held out from
 * train.
 */
export interface TrainingSplits {
  /** The user-specified name of the data, for messages. */
  readonly origin: string;
  /** False if the splits were assigned by hash. */
  readonly declared: boolean;
  /** The non-empty splits. */
  readonly present: readonly Split[];
  isLabelled(split: Split): boolean;
  getRoundCount(split: Split): number;
  readDialogs(split: Split): Source<Batch<Dialog>>;
  /** The ids of the train dialogs that are held out as dev, if the corpus has no labelled dev split. */
  readonly heldOutIds?: ReadonlySet<string>;
}

export interface TrainingSplitsOptions {
  /** The name of the data in messages. Default: `directory`. */
  readonly origin?: string;
  readonly onNote?: (text: string) => void;
}

/** Opens a directory that `ingest` wrote. It throws an InputError if train has no labelled round. */
export async function openTrainingSplits(
  directory: string,
  { origin = directory, onNote }: TrainingSplitsOptions = {},
): Promise<TrainingSplits> {
  const { manifest, dialogs } = await openCorpus(directory);
  const isLabelled = (split: Split): boolean => (manifest.splits[split]?.labelledRounds ?? 0) > 0;
  const stored: TrainingSplits = {
    origin,
    declared: manifest.splitsDeclared,
    present: SPLITS.filter((split) => manifest.splits[split]),
    isLabelled,
    getRoundCount: (split) => manifest.splits[split]?.rounds ?? 0,
    readDialogs: dialogs,
  };
  if (!isLabelled('train')) throw new InputError(await describeUnlabelledTrain(stored));
  return isLabelled('dev') ? stored : holdOutDev(stored, onNote);
}

async function describeUnlabelledTrain(splits: TrainingSplits): Promise<InputProblem> {
  const { origin: file, present } = splits;
  const cause = present.includes('train')
    ? 'no round of the train split has a state'
    : 'the data has no train split';
  const labelledSplits = present.filter(splits.isLabelled);
  if (labelledSplits.length > 0) {
    return {
      file,
      cause: `${cause}; the labelled dialogs are in ${labelledSplits.join(' and ')}`,
      remedy: "Add labelled train dialogs, or ingest the data with option `asSplit: 'train'`.",
    };
  }
  for (const split of present) {
    for await (const { turns } of dialogTable.rows(splits.readDialogs(split))) {
      if (!turns.some(({ spans }) => spans?.length)) continue;
      return {
        file,
        cause: 'the dialogs have spans, but no round has a state',
        remedy: 'A tracker is trained on states: add the state after each user turn.',
      };
    }
  }
  return {
    file,
    cause: present.includes('train') ? cause : 'no round has a state',
    remedy:
      'Add the state after each user turn. If the file has states, check with `slotflow export` that they are read.',
  };
}

async function holdOutDev(
  stored: TrainingSplits,
  onNote: TrainingSplitsOptions['onNote'],
): Promise<TrainingSplits> {
  const train = dialogTable.rows(stored.readDialogs('train'));
  const {
    ids: devIds,
    roundCount: devRounds,
    labelledCount,
    totalLabelledCount,
  } = await selectDevDialogs(train);
  if (totalLabelledCount < 2) {
    throw new InputError({
      file: stored.origin,
      cause: 'there is one labelled dialog to train on, and none for dev',
      remedy: 'Add more labelled dialogs.',
    });
  }
  onNote?.(
    `The data has no labelled dev split: ${labelledCount} of ${totalLabelledCount} labelled train dialogs are held out as dev.`,
  );
  const selectDialogs = (split: 'train' | 'dev'): Source<Batch<Dialog>> =>
    dialogTable.batches(
      createSource(async function* (options) {
        for await (const dialog of train.open(options)) {
          if (devIds.has(dialog.id) === (split === 'dev')) yield { ...dialog, split };
        }
      }),
    );
  return {
    ...stored,
    present: SPLITS.filter((split) => split === 'dev' || stored.present.includes(split)),
    isLabelled: (split) => split === 'dev' || stored.isLabelled(split),
    getRoundCount: (split) =>
      ({
        train: stored.getRoundCount('train') - devRounds,
        dev: devRounds,
        test: stored.getRoundCount('test'),
      })[split],
    readDialogs: (split) => (split === 'test' ? stored.readDialogs(split) : selectDialogs(split)),
    heldOutIds: devIds,
  };
}
