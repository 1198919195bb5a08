import { type Batch, createSource, type Source } from '@slotflow/core';
import {
  Counter,
  getWordKeys,
  type LabelledDialog,
  labelledTable,
  type Ontology,
  PublicWordCounter,
} from '@slotflow/label';
import { z } from 'zod';

import { type BytePairs, bytePairsSchema, fitBytePairs } from './byte-pairs.js';
import { getActPath, getTrainingActs, normalizeDialog } from './normalization.js';
import { type TreeSettings, treeSettingsSchema } from './settings.js';
import type { Task } from './tree.js';

const path = z.array(z.string());

export const treePackingSchema = z.object({
  /** The input settings, without the tasks that have no training labels. */
  settings: treeSettingsSchema,
  actNames: z.array(z.tuple([path, path])),
  /** The maximum token count of an encoder input or a decoder sequence. */
  positions: z.int().min(32),
  bytePairs: bytePairsSchema,
});

/** The packing parameters for EDC, apart from the ontology. */
export type TreePacking = z.infer<typeof treePackingSchema>;

export interface TreeFitOptions {
  readonly settings: TreeSettings;
  readonly positions: number;
  /** A pretrained vocabulary, or the number of merges to learn. */
  readonly bytePairs: BytePairs | number;
  /** No merge is learned from the values of this ontology's sensitive slots. */
  readonly ontology?: Ontology;
}

/** Fits the EDC packing parameters. Only dialogs of the train split are read. */
export async function fitTreePacking(
  dialogs: Source<Batch<LabelledDialog>>,
  { settings, positions, bytePairs, ontology }: TreeFitOptions,
): Promise<TreePacking> {
  const train = createSource(async function* () {
    for await (const dialog of labelledTable.rows(dialogs))
      if (dialog.split === 'train') yield dialog;
  });
  const labelled = new Set<Task>(['state']);
  const names = new Counter();
  const publicWords = new PublicWordCounter(ontology?.slots);
  for await (const dialog of train) {
    publicWords.addDialog(
      dialog,
      dialog.turns.flatMap(({ text }) => getWordKeys(text)),
    );
    getTrainingActs(dialog, settings).forEach((acts = [], index) => {
      for (const act of acts) {
        labelled.add(dialog.turns[index]!.speaker === 'user' ? 'userActs' : 'systemActs');
        names.add(
          JSON.stringify([
            getActPath(act, settings).slice(0, 3),
            [act.domain, act.intent, act.slot],
          ]),
        );
      }
    });
  }
  // Under SCE a round's input ends with the user utterance, so there is no reply to label.
  if (settings.context === 'sce') labelled.delete('systemActs');

  const isPublic = (chunk: string): boolean =>
    getWordKeys(chunk).every((word) => publicWords.isPublic(word));
  async function* iterateTexts(): AsyncGenerator<string> {
    for await (const dialog of train) {
      for (const { text, paths } of normalizeDialog(dialog, settings))
        yield [text, ...Object.values(paths).flat(2)]
          .join(' ')
          .split(' ')
          .filter(isPublic)
          .join(' ');
    }
  }
  return {
    settings: { ...settings, tasks: settings.tasks.filter((task) => labelled.has(task)) },
    // Sorted by ascending frequency, so that the most frequent entry overwrites the others in a
    // Map.
    actNames: names
      .getRankedEntries()
      .map(([pair]) => JSON.parse(pair) as [string[], string[]])
      .reverse(),
    positions,
    bytePairs:
      typeof bytePairs === 'number' ? await fitBytePairs(iterateTexts(), bytePairs) : bytePairs,
  };
}
