import {
  type Batch,
  batchItems,
  createRandom,
  createSource,
  type Random,
  type Source,
} from '@slotflow/core';
import { type LabelledDialog, labelledTable, type Ontology } from '@slotflow/label';

import { groupByBudget } from '../budget.js';
import {
  type PackedBatch,
  packedTable,
  type PackedTensor,
  toVectorTensors,
} from '../packed-batch.js';
import { createSubwordTokenizer, type Subwords, type SubwordTokenizer } from '../subwords.js';
import {
  createStateIndexer,
  formatSlotText,
  formatValueText,
  UNLISTED,
  UNSET,
} from './candidates.js';
import { createRoundWindows, getMaxTurnTokens, type RoundWindow } from './round-windows.js';
import type { RoundSettings } from './settings.js';

/** The number of windows that are sorted by length together. */
const POOL_SIZE = 1024;
/** The maximum number of (round, slot) pairs in a batch, which bounds memory for large schemas. */
const MAX_QUERIES = 8192;
/** The turn index of [CLS] and [SEP], which precedes all others and has no marks. */
const NO_TURN = -1000;

export interface RoundPacking {
  readonly settings: RoundSettings;
  readonly bert: { readonly subwords: Subwords; readonly sizes: { readonly positions: number } };
  readonly candidates: readonly (readonly string[])[];
}

interface Training {
  readonly seed: number;
  readonly hideWords: number;
}

/** Converts dialogs and states to SVT-DST's inputs, for both training and prediction. */
export class RoundPacker {
  private readonly tokenizer: SubwordTokenizer;
  private readonly indexState: ReturnType<typeof createStateIndexer>;

  constructor(
    private readonly ontology: Ontology,
    private readonly packing: RoundPacking,
  ) {
    this.tokenizer = createSubwordTokenizer(packing.bert.subwords);
    this.indexState = createStateIndexer(ontology, packing.candidates);
  }

  /** Encodes each word separately, because the tokenizer caches by input text. */
  private encodeText(text: string): number[] {
    return text.split(' ').flatMap(this.tokenizer.encode);
  }

  createWindows(dialog: LabelledDialog): RoundWindow[] {
    return createRoundWindows(dialog, {
      ...this.packing.settings,
      ontology: this.ontology,
      positions: this.packing.bert.sizes.positions,
      encode: (text) => this.encodeText(text),
    });
  }

  /** Whether an utterance needs no truncation, even after a system utterance of the same length. */
  fitsUtterance(text: string): boolean {
    return this.encodeText(text).length <= getMaxTurnTokens(this.packing.bert.sizes.positions) >> 1;
  }

  clampRoundCount(maxRounds: number): number {
    return Math.min(maxRounds, Math.ceil(MAX_QUERIES / this.ontology.slots.length));
  }

  /** Groups windows of similar length. */
  batchWindows(windows: readonly RoundWindow[]): RoundWindow[][] {
    const maxRounds = this.clampRoundCount(this.packing.settings.batchRounds);
    return groupByBudget(windows, [
      { limit: Infinity, getSize: ({ length }) => length },
      { limit: maxRounds, getSize: ({ rounds }) => rounds.length },
    ]);
  }

  /**
   * Packs the context. A window's tokens are divided into parts: [CLS], each turn, and under SCE
   * the last [SEP]. Per token: `token`, `segment`, `part`. Per part: `partWindow`, `partTurn`, and
   * `marks`, a flag for each value type. Per round: `roundWindow`, `roundTurn`.
   */
  packContext(
    windows: readonly RoundWindow[],
    shouldMaskToken = (): boolean => false,
  ): PackedTensor[] {
    const { open, close, unknown } = this.tokenizer;
    const isPrefix = this.packing.settings.context === 'pce';
    const [token, segment, part]: [number[], number[], number[]] = [[], [], []];
    const [partWindow, partTurn, marked]: [number[], number[], number[]] = [[], [], []];
    const openPart = (window: number, turn: number, marks: readonly string[] = []): void => {
      partWindow.push(window);
      partTurn.push(turn);
      marked.push(...this.ontology.types.map((type) => Number(marks.includes(type))));
    };
    const appendToken = (id: number, isSecondSegment: boolean): void => {
      token.push(id);
      segment.push(Number(isSecondSegment));
      part.push(partTurn.length - 1);
    };
    windows.forEach(({ turns }, window) => {
      openPart(window, NO_TURN);
      appendToken(open, false);
      for (const turn of turns) {
        if (isPrefix || turn.tokens.length > 0) openPart(window, turn.index, turn.marks);
        // Under PCE every turn is the current turn of some round, so the segment id encodes the
        // speaker.
        for (const { id, byUser } of turn.tokens)
          appendToken(shouldMaskToken() ? unknown : id, isPrefix ? byUser : turn === turns.at(-1));
        if (isPrefix) appendToken(close, true);
      }
      if (isPrefix) return;
      openPart(window, NO_TURN);
      appendToken(close, true);
    });
    return toVectorTensors({
      ...{ token, segment, part, partWindow, partTurn },
      marks: Float32Array.from(marked),
      roundWindow: windows.flatMap(({ rounds }, window) => rounds.map(() => window)),
      roundTurn: windows.flatMap(({ rounds }) => rounds.map(({ index }) => index)),
    });
  }

  /**
   * Packs each round's previous state, a candidate index for each slot. In value mode the tensor is
   * `previous`. In text mode each distinct state is one sequence of `stateToken`, which
   * `roundState` indexes by round.
   */
  packPreviousStates(states: readonly (readonly number[])[]): PackedTensor[] {
    const { settings, candidates, bert } = this.packing;
    if (settings.previous === 'value') return toVectorTensors({ previous: states.flat() });
    const texts = states.map((state) =>
      this.ontology.slots
        .flatMap((slot, i) =>
          state[i] === UNSET
            ? []
            : [formatSlotText(slot), formatValueText(candidates[i]![state[i]!]!)],
        )
        .join(' '),
    );
    const distinct = [...new Set(texts)];
    const { open, close } = this.tokenizer;
    const sequences = distinct.map((text) => [
      open,
      ...this.encodeText(text).slice(0, bert.sizes.positions - 2),
      close,
    ]);
    return toVectorTensors({
      stateToken: sequences.flat(),
      stateSequence: sequences.flatMap((ids, index) => ids.map(() => index)),
      roundState: texts.map((text) => distinct.indexOf(text)),
    });
  }

  /**
   * Packs one training step. A query is `round × slots + slot`; `targetQuery` lists the queries in
   * the loss.
   */
  packStep(
    windows: readonly RoundWindow[],
    masking?: { words: number; random: Random },
  ): PackedBatch {
    const shouldMask = (fraction = 0): boolean => masking?.random.chance(fraction) ?? false;
    const rounds = windows.flatMap((window) => window.rounds);
    const previous = rounds.map((round) =>
      this.indexState(round.previous).map((candidate) =>
        candidate === UNLISTED || shouldMask(this.packing.settings.hideState) ? UNSET : candidate,
      ),
    );
    const gold = rounds.flatMap(({ state }, round) =>
      (state ? this.indexState(state) : []).map((candidate, slot, { length }) => ({
        query: round * length + slot,
        candidate,
      })),
    );
    const targets = gold.filter(({ candidate }) => candidate !== UNLISTED);
    const lengths = windows.map(({ length }) => length);
    const tokens = lengths.reduce((a, b) => a + b);
    return {
      dialogs: windows.map(({ dialog }) => dialog),
      rounds: rounds.length,
      tokens,
      padding: windows.length * Math.max(...lengths) - tokens,
      cutUtterances: rounds.filter(({ isTruncated }) => isTruncated).length,
      targets: targets.length,
      unreachable: gold.length - targets.length,
      tensors: [
        ...this.packContext(windows, () => shouldMask(masking?.words)),
        ...this.packPreviousStates(previous),
        ...toVectorTensors({
          targetQuery: targets.map(({ query }) => query),
          targetCandidate: targets.map(({ candidate }) => candidate),
        }),
      ],
    };
  }
}

/** Packs dialogs for SVT-DST. Each Arrow batch holds one row: one step's tensors. */
export function packRounds(
  dialogs: Source<Batch<LabelledDialog>>,
  options: { ontology: Ontology; packing: RoundPacking; training?: Training | undefined },
): Source<Batch<PackedBatch>> {
  const { ontology, packing, training } = options;
  const packer = new RoundPacker(ontology, packing);
  const windows = createSource(async function* (pass) {
    for await (const dialog of labelledTable.rows(dialogs).open(pass))
      yield* packer.createWindows(dialog);
  });
  const steps = createSource(async function* (pass) {
    const masking = training && {
      words: training.hideWords,
      random: createRandom(training.seed, pass.epoch ?? 0, 'rounds'),
    };
    for await (const pool of batchItems(windows.open(pass), POOL_SIZE)) {
      const groups = packer.batchWindows(pool);
      for (const group of masking?.random.toShuffled(groups) ?? groups)
        yield packer.packStep(group, masking);
    }
  });
  return packedTable.batches(steps, 1);
}
