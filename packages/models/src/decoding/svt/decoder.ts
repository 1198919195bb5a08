/**
 * SVT-DST decoding. A batch of dialogs advances one round at a time, each conditioned on its
 * predicted previous state.
 */
import type { LabelledDialog } from '@slotflow/label';
import { feedsOf, RoundPacker, type RoundWindow, UNSET } from '@slotflow/pack';
import type { InferenceSession } from '@slotflow/tensor';

import type { PredictionPrograms, SvtNetworkConfig } from '../../svt/graphs.js';
import type { DecodedRound, Network } from '../../tracker.js';
import { dropUngroundedValues } from '../sensitive-values.js';

/** The maximum number of dialogs in a decoding batch. */
export const MAX_BATCH_DIALOGS = 64;

interface DialogProgress {
  /** The windows that are not yet encoded, in reverse order. */
  readonly pendingWindows: RoundWindow[];
  /**
   * The context attention output, `[slots, width]`, of each undecoded round in the latest window.
   */
  readonly roundContexts: Float32Array[];
  /**
   * For each slot, its candidate index and the product of that candidate's probabilities since it
   * was chosen.
   */
  slotStates: { candidate: number; confidence: number }[];
  readonly rounds: DecodedRound[];
}

export function createSvtDecoder(
  config: SvtNetworkConfig,
  { contextProgram, scoringProgram }: PredictionPrograms,
): Pick<Network, 'programs' | 'decode' | 'fitsUtterance'> {
  const { ontology, packing, layout } = config;
  const { candidates } = packing;
  const { width } = packing.bert.sizes;
  const roundSize = ontology.slots.length * width;
  const packer = new RoundPacker(ontology, packing);
  const batchDialogCount = packer.clampRoundCount(MAX_BATCH_DIALOGS);

  async function encodeNextWindows(
    session: InferenceSession,
    progressList: readonly DialogProgress[],
  ): Promise<void> {
    const progressByWindow = new Map(
      progressList.map((progress) => [progress.pendingWindows.pop()!, progress]),
    );
    for (const windows of packer.batchWindows([...progressByWindow.keys()])) {
      const { data } = (
        await session.runAsync(contextProgram, feedsOf(packer.packContext(windows)))
      ).context;
      windows
        .flatMap((window) => window.rounds.map(() => progressByWindow.get(window)!))
        .forEach(({ roundContexts }, row) =>
          roundContexts.push(data.subarray(row * roundSize, (row + 1) * roundSize) as Float32Array),
        );
    }
  }

  /** `scores` starts at the row of this dialog. */
  function decodeRound(progress: DialogProgress, scores: Float32Array): void {
    progress.slotStates = progress.slotStates.map((previous, slot) => {
      const firstColumn = layout.firstColumn[slot]!;
      const slotScores = scores.subarray(firstColumn, firstColumn + candidates[slot]!.length);
      const candidate = slotScores.reduce(
        (best, score, i) => (score > slotScores[best]! ? i : best),
        0,
      );
      const previousConfidence = candidate === previous.candidate ? previous.confidence : 1;
      return { candidate, confidence: previousConfidence * Math.exp(slotScores[candidate]!) };
    });
    const filledSlots = progress.slotStates.flatMap(({ candidate, confidence }, index) => {
      const { domain, slot } = ontology.slots[index]!;
      const value = candidates[index]![candidate]!;
      return candidate === UNSET ? [] : [{ name: { domain, slot }, value, confidence }];
    });
    progress.rounds.push({
      state: filledSlots.map(({ name, value }) => ({ ...name, values: [value] })),
      confidence: progress.slotStates.reduce((product, { confidence }) => product * confidence, 1),
      evidence: filledSlots.map(({ name, confidence }) => ({ ...name, confidence })),
    });
  }

  async function advanceRound(
    session: InferenceSession,
    progressList: readonly DialogProgress[],
  ): Promise<void> {
    await encodeNextWindows(
      session,
      progressList.filter(({ roundContexts }) => roundContexts.length === 0),
    );
    const context = new Float32Array(progressList.length * roundSize);
    progressList.forEach(({ roundContexts }, row) =>
      context.set(roundContexts.shift()!, row * roundSize),
    );
    const previous = progressList.map(({ slotStates }) =>
      slotStates.map(({ candidate }) => candidate),
    );
    const { scores } = await session.runAsync(scoringProgram, {
      context: { shape: [context.length / width, width], data: context },
      ...feedsOf(packer.packPreviousStates(previous)),
    });
    const { shape, data } = scores;
    progressList.forEach((progress, row) =>
      decodeRound(progress, data.subarray(row * shape[1]!) as Float32Array),
    );
  }

  async function decodeDialogs(
    session: InferenceSession,
    dialogs: readonly LabelledDialog[],
  ): Promise<DialogProgress[]> {
    const progressList = dialogs.map((dialog): DialogProgress => ({
      pendingWindows: packer.createWindows(dialog).reverse(),
      roundContexts: [],
      slotStates: ontology.slots.map(() => ({ candidate: UNSET, confidence: 1 })),
      rounds: [],
    }));
    for (;;) {
      const unfinished = progressList.filter(
        ({ roundContexts, pendingWindows }) => roundContexts.length + pendingWindows.length > 0,
      );
      if (unfinished.length === 0) return progressList;
      await advanceRound(session, unfinished);
    }
  }

  return {
    programs: [contextProgram, scoringProgram],
    fitsUtterance: (text) => packer.fitsUtterance(text),
    async decode(session, dialogs) {
      const progressList: DialogProgress[] = [];
      for (let start = 0; start < dialogs.length; start += batchDialogCount)
        progressList.push(
          ...(await decodeDialogs(session, dialogs.slice(start, start + batchDialogCount))),
        );
      return dialogs.map((dialog, index) => {
        const decoded = { id: dialog.id, split: dialog.split, rounds: progressList[index]!.rounds };
        return dropUngroundedValues(decoded, dialog, ontology);
      });
    },
  };
}
