/**
 * Dense layers operate on the concatenated rows of all sequences, without padding. Attention needs
 * separate sequences of equal length. `Groups` converts between the two layouts with one gather.
 */
import {
  add,
  ANY,
  atMost,
  cumsum,
  expand,
  gather,
  multiply,
  onesLike,
  range,
  reduceMax,
  reshape,
  segmentSum,
  type Size,
  size,
  subtract,
  type Tensor,
  where,
} from '@slotflow/tensor';

export interface Groups {
  /** Each row's index in its group: `[rows]`. */
  readonly position: Tensor;
  /** 1 for real rows and 0 for padding: `[groups, maxLength]`. */
  readonly paddingMask: Tensor;
  /**
   * Maps `[rows, ...]` to `[groups, maxLength, ...]`. Padding repeats other rows and must be
   * masked.
   */
  pad(x: Tensor): Tensor;
  /** Maps `[groups, maxLength, width]` to `[rows, width]`. */
  unpad(x: Tensor): Tensor;
  /** Maps `[rows, width]` to `[groups, heads, maxLength, width / heads]`. */
  splitHeads(x: Tensor, heads: number): Tensor;
  /**
   * Returns the flat index of each row's heads over the first three axes of the `splitHeads`
   * output: `[rows, heads]`.
   */
  getHeadIndices(heads: number): Tensor;
  /** The inverse of `splitHeads`. */
  joinHeads(x: Tensor): Tensor;
}

/**
 * `group` is each row's group index, in ascending order. Pass `count` if the last groups may be
 * empty.
 */
export function groupRows(group: Tensor, count: Size = add(reduceMax(group), 1)): Groups {
  const rowCount = size(group, 0) as Tensor;
  const lengths = segmentSum(onesLike(group), group, count);
  const maxLength = reduceMax(lengths);
  const starts = subtract(cumsum(lengths), lengths);
  const position = subtract(range(rowCount), gather(starts, group));
  const offsets = expand(range(maxLength), 0);
  const index = atMost(add(expand(starts, 1), offsets), subtract(rowCount, 1));
  const flattenRows = (x: Tensor, width: Size): Tensor => reshape(x, [ANY, width]);
  function getHeadIndices(heads: number): Tensor {
    const block = add(multiply(expand(group, 1), heads), expand(range(heads), 0));
    return add(multiply(block, maxLength), expand(position, 1));
  }
  return {
    position,
    getHeadIndices,
    paddingMask: where(offsets, '<', expand(lengths, 1)),
    pad: (x) => gather(x, index),
    unpad: (x) => gather(flattenRows(x, size(x, 2)), add(multiply(group, maxLength), position)),
    splitHeads(x, heads) {
      const head = reshape(range(heads), [1, heads, 1]);
      return gather(
        flattenRows(x, x.shape[1]! / heads),
        add(multiply(expand(index, 1), heads), head),
      );
    },
    joinHeads(x) {
      const [heads, headWidth] = [x.shape[1]!, x.shape[3]!];
      return flattenRows(
        gather(flattenRows(x, headWidth), getHeadIndices(heads)),
        heads * headWidth,
      );
    },
  };
}
