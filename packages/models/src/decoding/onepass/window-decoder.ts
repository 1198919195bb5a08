/**
 * Converts dialogs to slot updates for each round. Batch and incremental prediction share this
 * code.
 */
import type { LabelledDialog } from '@slotflow/label';
import {
  batchWindows,
  createSubwordTokenizer,
  createWindows,
  createWordTokenizer,
  type DialogWindow,
  type Feeds,
  feedsOf,
  packInputs,
} from '@slotflow/pack';
import type { HostTensor } from '@slotflow/tensor';

import type { ChoiceOutputs } from '../../onepass/graphs.js';
import type { NetworkConfig } from '../../onepass/settings.js';
import { Beliefs, type SlotUpdate } from './beliefs.js';
import { createQueryDecoder } from './query-decoder.js';

export interface WindowDecoder {
  /** Returns the beliefs of a dialog before its first round. */
  createBeliefs(): Beliefs;
  createWindows(dialog: LabelledDialog, firstUtterance?: number): DialogWindow[];
  /**
   * Runs `windows` in batches of at most `tokens` tokens, `parallelBatchCount` batches at a time.
   * Returns the slot updates of each round, by window.
   */
  decodeWindows(
    windows: readonly DialogWindow[],
    sizes: { readonly tokens: number; readonly parallelBatchCount: number },
    run: (
      feeds: Feeds[],
      batches: readonly DialogWindow[][],
    ) => Promise<ChoiceOutputs<HostTensor>[]>,
  ): Promise<Map<DialogWindow, SlotUpdate[][]>>;
}

function getRow({ shape, data }: HostTensor, index: number): Float32Array {
  return data.subarray(index * shape[1]!, (index + 1) * shape[1]!) as Float32Array;
}

export function createWindowDecoder(config: NetworkConfig): WindowDecoder {
  const { ontology, packing } = config;
  const tokenizer = createWordTokenizer(packing.vocabulary);
  const subwords = packing.subwords && createSubwordTokenizer(packing.subwords);
  const decodeQuery = createQueryDecoder(config);

  return {
    createBeliefs: () => new Beliefs(ontology, packing.calibration),
    createWindows: (dialog, firstUtterance) =>
      createWindows(dialog, tokenizer, packing, firstUtterance),
    async decodeWindows(windows, { tokens, parallelBatchCount }, run) {
      const updates = new Map(
        windows.map((window) => [window, window.rounds.map((): SlotUpdate[] => [])]),
      );
      const slotCount = ontology.slots.length;
      const pendingBatches = batchWindows(windows, tokens, ontology);
      while (pendingBatches.length > 0) {
        const batches = pendingBatches.splice(0, parallelBatchCount);
        const feeds = batches.map((batch) => feedsOf(packInputs(batch, ontology, { subwords })));
        const batchOutputs = await run(feeds, batches);
        batchOutputs.forEach((outputs, index) => {
          const rounds = batches[index]!.flatMap((window) =>
            updates.get(window)!.map((roundUpdates, index) => ({
              window,
              round: window.rounds[index]!,
              roundUpdates,
            })),
          );
          outputs.pairs.data.forEach((pair, query) => {
            const { window, round, roundUpdates } = rounds[Math.floor(pair / slotCount)]!;
            const [choices, ends] = [getRow(outputs.choices, query), getRow(outputs.ends, query)];
            roundUpdates.push(
              decodeQuery({ window, round, slot: pair % slotCount, choices, ends }),
            );
          });
        });
      }
      return updates;
    },
  };
}
