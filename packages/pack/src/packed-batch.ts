import {
  defineTable,
  float32Array,
  int32,
  int32Array,
  list,
  optional,
  struct,
  type Table,
  text,
} from '@slotflow/core';

export interface PackedTensor {
  readonly name: string;
  readonly shape: readonly number[];
  /** Exactly one of `ints` and `floats` is set. */
  readonly ints?: Int32Array | undefined;
  readonly floats?: Float32Array | undefined;
}

export interface PackCounts {
  /**
   * The number of rounds from real dialogs, labelled or not. The sum over batches is the same in
   * every epoch.
   */
  readonly rounds: number;
  readonly tokens: number;
  /** The number of padding positions that equalize the batch's sequence lengths. */
  readonly padding: number;
  /** The number of truncated utterances. */
  readonly cutUtterances: number;
  /**
   * The number of targets in the loss. `unreachable` counts the targets that are excluded because
   * the tracker cannot produce them.
   */
  readonly targets: number;
  readonly unreachable: number;
}

/** The inputs of one training step. */
export interface PackedBatch extends PackCounts {
  readonly dialogs: readonly string[];
  readonly tensors: readonly PackedTensor[];
}

/** The Arrow schema of packs, for every tracker: one row per step. */
export const packedTable: Table<PackedBatch> = defineTable<PackedBatch>({
  dialogs: list(text()),
  rounds: int32(),
  tokens: int32(),
  padding: int32(),
  cutUtterances: int32(),
  targets: int32(),
  unreachable: int32(),
  tensors: list(
    struct<PackedTensor>({
      name: text(),
      shape: list(int32()),
      ints: optional(int32Array()),
      floats: optional(float32Array()),
    }),
  ),
});

export type Feeds = Record<string, { shape: readonly number[]; data: Int32Array | Float32Array }>;

/** Converts the vectors in `named` to rank-1 tensors. A plain array is stored as int32. */
export function toVectorTensors(
  named: Record<string, number[] | Int32Array | Float32Array>,
): PackedTensor[] {
  return Object.entries(named).map(([name, data]) =>
    data instanceof Float32Array
      ? { name, shape: [data.length], floats: data }
      : { name, shape: [data.length], ints: new Int32Array(data) },
  );
}

export function feedsOf(tensors: readonly PackedTensor[]): Feeds {
  return Object.fromEntries(
    tensors.map(({ name, shape, ints, floats }) => [name, { shape, data: (ints ?? floats)! }]),
  );
}
