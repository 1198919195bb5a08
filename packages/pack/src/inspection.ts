import {
  type Batch,
  type Dialog,
  dialogTable,
  formatSlotLabel,
  getRounds,
  type Source,
  type Split,
  SPLITS,
} from '@slotflow/core';
import {
  fitOntology,
  getWordKeys,
  labelDialogs,
  type LabelSettings,
  labelSettingsSchema,
} from '@slotflow/label';

import { type Coverage, measureCoverage } from './coverage.js';
import { fitPacking } from './packing.js';
import type { PackSettings } from './settings.js';

interface LengthSummary {
  readonly median: number;
  readonly longest: number;
}

interface SplitStatistics {
  readonly dialogs: number;
  readonly rounds: number;
  readonly labelledRounds: number;
  readonly roundsPerDialog: LengthSummary;
  readonly wordsPerDialog: LengthSummary;
  readonly wordsPerUtterance: LengthSummary;
  readonly coverage: Coverage;
}

export interface Inspection {
  readonly splits: Partial<Record<Split, SplitStatistics>>;
  readonly slots: readonly {
    name: string;
    type: string;
    open: boolean;
    sensitive: boolean;
    values: number;
    commonest: string[];
  }[];
  /** For each text that occurs in more than one split, the dialogs that contain it. */
  readonly repeated: readonly (readonly { split: Split; id: string }[])[];
  readonly sharedIds: number;
}

function summarizeLengths(lengths: readonly number[]): LengthSummary {
  const sorted = Int32Array.from(lengths).sort();
  return { median: sorted[sorted.length >> 1] ?? 0, longest: sorted.at(-1) ?? 0 };
}

function sumNumbers(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

export interface InspectOptions {
  /** Returns equal strings for dialogs that count as duplicates, as ingest's `fingerprintDialog` does. */
  readonly fingerprint: (dialog: Dialog) => string;
  readonly label?: LabelSettings;
  readonly pack?: Partial<PackSettings>;
}

/**
 * Computes corpus statistics under the onepass tracker's labelling and packing. `dialogs` is read
 * several times.
 */
export async function inspectDialogs(
  dialogs: Source<Batch<Dialog>>,
  { fingerprint, label = labelSettingsSchema.parse({}), pack = {} }: InspectOptions,
): Promise<Inspection> {
  const ontology = await fitOntology(dialogs, label);
  // W2NER requires training, so ontology matching is used instead.
  const tagger = label.tagger === 'none' ? 'none' : 'ontology';
  const labelled = labelDialogs(dialogs, { ontology, ...label, tagger });
  const packing = await fitPacking(labelled, ontology, pack);
  const coverage = await measureCoverage(labelled, { ontology, packing });

  const measured: { split: Split; rounds: number; labelled: number; words: number[] }[] = [];
  const byText = new Map<string, { split: Split; id: string }[]>();
  const [ids, sharedIds] = [new Set<string>(), new Set<string>()];
  for await (const dialog of dialogTable.rows(dialogs)) {
    const { id, split } = dialog;
    const words = dialog.turns.map(({ text }) => getWordKeys(text));
    const rounds = getRounds(dialog);
    measured.push({
      split,
      rounds: rounds.length,
      labelled: rounds.filter(({ state }) => state).length,
      words: words.map(({ length }) => length),
    });
    byText.getOrInsert(fingerprint(dialog), []).push({ split, id });
    (ids.has(id) ? sharedIds : ids).add(id);
  }

  const splits: Inspection['splits'] = {};
  const measuredBySplit = Map.groupBy(measured, ({ split }) => split);
  for (const split of SPLITS) {
    const rows = measuredBySplit.get(split);
    if (!rows) continue;
    splits[split] = {
      dialogs: rows.length,
      rounds: sumNumbers(rows.map(({ rounds }) => rounds)),
      labelledRounds: sumNumbers(rows.map((row) => row.labelled)),
      roundsPerDialog: summarizeLengths(rows.map(({ rounds }) => rounds)),
      wordsPerDialog: summarizeLengths(rows.map(({ words }) => sumNumbers(words))),
      wordsPerUtterance: summarizeLengths(rows.flatMap(({ words }) => words)),
      coverage: coverage[split],
    };
  }
  return {
    splits,
    slots: ontology.slots.map((slot) => ({
      name: formatSlotLabel(slot),
      type: slot.type,
      open: slot.open,
      sensitive: slot.sensitive ?? false,
      values: slot.values.length,
      commonest: slot.values.slice(0, 3).map(([value]) => value),
    })),
    repeated: [...byText.values()].filter((copies) =>
      copies.some(({ split }) => split !== copies[0]!.split),
    ),
    sharedIds: sharedIds.size,
  };
}
