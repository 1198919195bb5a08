import {
  type Batch,
  createRandom,
  createSource,
  type RowInput,
  type Source,
  toBatches,
} from '@slotflow/core';
import {
  isGeneratedDialog,
  type LabelledDialog,
  labelledTable,
  type Ontology,
} from '@slotflow/label';

import { groupByBudget } from './budget.js';
import { createWindows, type DialogWindow } from './dialog-window.js';
import { packInputs, type WordMasking } from './inputs.js';
import { type PackedBatch, packedTable } from './packed-batch.js';
import type { Packing } from './packing.js';
import { createSubwordTokenizer } from './subwords.js';
import { createTargetPacker } from './targets.js';
import { createWordTokenizer } from './tokenizer.js';

/**
 * The number of windows sorted by length together. A larger pool reduces padding and batch
 * diversity.
 */
const POOL_SIZE = 256;
/** The maximum number of (round, slot) pairs in a batch, which bounds memory for large schemas. */
const MAX_QUERIES = 16_384;

export interface PackOptions {
  readonly ontology: Ontology;
  readonly packing: Packing;
  /** For training: shuffles the batches and masks the fraction `hideWords` of words, per epoch. */
  readonly training?: { readonly seed: number; readonly hideWords: number } | undefined;
}

/** Groups `windows` of similar length into batches with a budget of `tokens` padded tokens. */
export function batchWindows(
  windows: readonly DialogWindow[],
  tokens: number,
  { slots }: Ontology,
): DialogWindow[][] {
  return groupByBudget(windows, [
    { limit: tokens, getSize: ({ length }) => length },
    { limit: MAX_QUERIES, getSize: ({ rounds }) => rounds.length * slots.length },
  ]);
}

/** Packs dialogs with their targets. Each Arrow batch holds one row: one step's tensors. */
export function packDialogs(
  dialogs: RowInput<LabelledDialog>,
  { ontology, packing, training }: PackOptions,
): Source<Batch<PackedBatch>> {
  const tokenizer = createWordTokenizer(packing.vocabulary);
  const subwords = packing.subwords && createSubwordTokenizer(packing.subwords);
  const packTargets = createTargetPacker(ontology, packing);

  function packBatch(windows: readonly DialogWindow[], masking?: WordMasking): Batch<PackedBatch> {
    const { tensors, ...counts } = packTargets(windows);
    const tokens = windows.reduce((total, { length }) => total + length, 0);
    return packedTable.toBatch([
      {
        dialogs: windows.map(({ dialog }) => dialog.id),
        rounds: windows
          .filter(({ dialog }) => !isGeneratedDialog(dialog))
          .reduce((total, { rounds }) => total + rounds.length, 0),
        tokens,
        padding: windows.length * windows.at(-1)!.length - tokens,
        cutUtterances: windows.flatMap(({ utterances }) => utterances.filter(({ gap }) => gap))
          .length,
        ...counts,
        tensors: [...packInputs(windows, ontology, { masking, subwords }), ...tensors],
      },
    ]);
  }

  return createSource(async function* (options) {
    const epoch = options.epoch ?? 0;
    const order = training && createRandom(training.seed, epoch, 'batches');
    const masking: WordMasking | undefined = training && {
      fraction: training.hideWords,
      createWindowRandom: ({ dialog, rounds }) =>
        createRandom(training.seed, epoch, dialog.id, rounds[0]!.index),
    };
    const pool: DialogWindow[] = [];
    function* flushPool(): Generator<Batch<PackedBatch>> {
      const groups = batchWindows(pool.splice(0), packing.batchTokens, ontology);
      for (const group of order?.toShuffled(groups) ?? groups) yield packBatch(group, masking);
    }
    for await (const dialog of labelledTable
      .rows(toBatches(labelledTable, dialogs))
      .open(options)) {
      if (pool.push(...createWindows(dialog, tokenizer, packing)) >= POOL_SIZE) yield* flushPool();
    }
    yield* flushPool();
  });
}
