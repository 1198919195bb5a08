import type { Batch, PredictedRound, Prediction, SlotName, Source } from '@slotflow/core';
import type { LabelledDialog, Ontology } from '@slotflow/label';
import type { PackedBatch, PackOptions } from '@slotflow/pack';
import type { HostTensors, InferenceSession, Program, Tensor, Tuning } from '@slotflow/tensor';
import type { z } from 'zod';

import type { Calibration } from './decoding/calibration.js';
import type { DownloadOptions } from './hub.js';

/**
 * A span of a dialog's text: the zero-based utterance index, and UTF-16 offsets in that utterance.
 */
export interface SourceSpan {
  readonly utterance: number;
  readonly start: number;
  readonly end: number;
}

/** The confidence and source of a slot's predicted value. */
export interface Evidence extends SlotName {
  /** The model's probability that the value is correct. */
  readonly confidence: number;
  /** The span that the value was copied from, if any. */
  readonly source?: SourceSpan | undefined;
}

/** A slot whose predicted value has low confidence. */
export interface UnsureSlot extends SlotName {
  /**
   * The predicted value and then the alternatives, by descending probability. `null` means no
   * value.
   */
  readonly candidates: readonly { readonly value: string | null; readonly confidence: number }[];
}

export interface DecodedRound extends PredictedRound {
  readonly unsure?: readonly UnsureSlot[] | undefined;
  /** One item per state entry, in the same order. */
  readonly evidence?: readonly Evidence[] | undefined;
}

export interface Decoded extends Prediction {
  readonly rounds: readonly DecodedRound[];
}

export interface DecodeOptions {
  readonly acts?: boolean | undefined;
}

/** The cache that a network maintains for one open conversation. */
export interface ConversationCache {
  /**
   * The size of the KV cache in bytes. Dropping the cache causes recomputation but changes no
   * prediction.
   */
  readonly cachedBytes: number;
  dropCache(): void;
}

/** Decodes rounds incrementally, computing only each round's new tokens. */
export interface IncrementalDecoder<F extends ConversationCache = ConversationCache> {
  /** The programs that `advance` runs. They must be compiled into its `session`. */
  readonly programs: readonly Program[];
  createCache(): F;
  /**
   * Decodes the last round of each dialog, with the same result as `decode`. Each dialog must end
   * with a user utterance and extend the dialog previously passed with its cache. Calls that share
   * a cache must not overlap; `dropCache` may be called at any time.
   */
  advance(
    session: InferenceSession,
    conversations: readonly { readonly cache: F; readonly dialog: LabelledDialog }[],
  ): Promise<DecodedRound[]> | DecodedRound[];
}

/** A tracker's computation graphs, and the decoder that converts their outputs to states. */
export interface Network {
  /** Traces the loss on a packed batch, with dropout when `training`. */
  loss(training: boolean): Tensor;
  /**
   * For a generative tracker: traces the fraction of a packed batch's targets that are predicted
   * correctly.
   */
  traceAccuracy?(): Tensor;
  /** Loads pretrained weights that replace the random initial values. */
  loadPretrained?(seed: number): Promise<HostTensors>;
  /** Selects the weights that are frozen or have a separate learning rate. */
  readonly tuning?: Tuning | undefined;
  /**
   * Returns the row names of each weight whose rows depend on the data, so that `--init` can match
   * rows by name.
   */
  getRowNames?(): Readonly<Record<string, readonly string[]>>;
  /**
   * Whether `decode` reads gold states. Such a model is only evaluated, by the run that trains it.
   */
  readonly oracle?: boolean;
  /** Caveats to report with each of the model's scores, such as `oracle`. */
  readonly caveats?: readonly string[];
  /**
   * Whether an utterance with this `text` fits in one pass. A longer utterance is split into
   * sentences.
   */
  fitsUtterance?(text: string): boolean;
  /** Creates an incremental decoder. If absent, each live round decodes the entire dialog. */
  createIncrementalDecoder?(): IncrementalDecoder;
  /** Whether `decode` can predict dialog acts. */
  readonly predictsActs?: boolean;
  /** The programs that `decode` runs. They must be compiled into its `session`. */
  readonly programs: readonly Program[];
  /**
   * Returns one prediction per dialog, in order. `dialogs` contain no gold labels unless the
   * network is an oracle. Calls on one session may overlap.
   */
  decode(
    session: InferenceSession,
    dialogs: readonly LabelledDialog[],
    options?: DecodeOptions,
  ): Promise<Decoded[]> | Decoded[];
}

/** Defines what a warm start inherits from the base model's packing. */
export interface Heritage<Packing = unknown> {
  /** Returns the recipe's `pack` settings that the packing records. */
  getSettings(basePacking: Packing): object;
  /** Returns the part of `packing` that the weights depend on, which must not change. */
  getBackbone(packing: Packing): unknown;
  /**
   * Returns the new data's packing, extended with the required parts of the base model's packing.
   */
  merge?(basePacking: Packing, newPacking: Packing, baseOntology: Ontology): Packing;
}

/**
 * The interface that training and tracking use for a tracker type. `Pack` and `Model` are the
 * recipe sections of those names, and `Packing` is the result of `fit`, as plain JSON.
 */
export interface Tracker<Pack = unknown, Model = unknown, Packing = unknown> {
  readonly packSchema: z.ZodType<Pack>;
  readonly modelSchema: z.ZodType<Model>;
  readonly packingSchema: z.ZodType<Packing>;
  readonly heritage: Heritage<Packing>;
  /**
   * Returns the paths of the external files that `fit` and `loadPretrained` read, downloading them
   * if necessary.
   */
  resolveFiles?(settings: Pack, options?: DownloadOptions): Promise<string[]>;
  /** Returns notes for the user on how the settings were applied to the data. */
  getNotes?(packing: Packing, settings: Pack, ontology: Ontology): string[];
  /**
   * Fits the packing to `train`. A setting that reads the test split, or takes values from the dev
   * split, must add a caveat to the network.
   */
  fit(
    train: Source<Batch<LabelledDialog>>,
    ontology: Ontology,
    settings: Pack,
    heldOut?: Partial<Record<'dev' | 'test', Source<Batch<LabelledDialog>>>>,
  ): Promise<Packing>;
  /**
   * Returns the words in the pretrained encoder's vocabulary, if any. Value substitution builds
   * synthetic names from them.
   */
  getLexicon?(packing: Packing): readonly string[] | undefined;
  /**
   * Returns `packing` with `words` appended to its vocabulary. Only a tracker with this method
   * trains on generated dialogs.
   */
  withWords?(packing: Packing, words: readonly string[]): Packing;
  /** Returns `packing` with `calibration`, which scales the network's confidences. */
  withCalibration?(packing: Packing, calibration: Calibration): Packing;
  pack(
    dialogs: Source<Batch<LabelledDialog>>,
    options: Omit<PackOptions, 'packing'> & { readonly packing: Packing },
  ): Source<Batch<PackedBatch>>;
  network(ontology: Ontology, packing: Packing, settings: Model): Network;
}
