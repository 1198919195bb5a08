/**
 * Under the PCE mask, a token's keys and values never change. A `TokenSelection` specifies which
 * tokens a pass computes and supplies the cached rows of the others, so one network supports both
 * full windows and incremental decoding.
 */
import {
  ANY,
  cast,
  concat,
  expand,
  gather,
  input,
  multiply,
  range,
  reshape,
  scatterRows,
  size,
  sizes,
  subtract,
  type Tensor,
} from '@slotflow/tensor';

import { type Level, LEVELS } from '../decoding/onepass/token-levels.js';
import { groupRows, type Groups } from '../layers/groups.js';
import { declareIntegerInput } from '../layers/indices.js';
import { createPrefixMask, type KeyValues, mapKeyValues } from '../layers/transformer.js';

export interface TokenSelection {
  readonly level: Level;
  /** All tokens, grouped by window. */
  readonly all: Groups;
  /** The indices of the computed tokens among all tokens. `groups` groups them by window. */
  readonly computedIndices: Tensor;
  readonly groups: Groups;
  /**
   * Merges the computed tokens' `rows` with the cached rows, and returns the rows of all tokens.
   */
  mergeRows(name: string, rows: Tensor): Tensor;
  /** Like `mergeRows`, but splits the result into heads. */
  mergeHeads(name: string, rows: Tensor, heads: number): Tensor;
}

export type TokenSelector = (level: Level) => TokenSelection;

export const selectAllTokens: TokenSelector = (level) => {
  const window = declareIntegerInput(LEVELS[level].window);
  const all = groupRows(window);
  return {
    level,
    all,
    computedIndices: range(size(window, 0)),
    groups: all,
    mergeRows: (_, rows) => rows,
    mergeHeads: (_, rows, heads) => all.splitHeads(rows, heads),
  };
};

/**
 * A cached tensor. Under `name`, a pass outputs the rows of its computed tokens and is fed the rows
 * of all tokens.
 */
export interface CacheStream {
  readonly name: string;
  readonly level: Level;
  readonly rows: Tensor;
}

/** Selects only the tokens in the feed `fresh LEVEL`. Tracing appends to `streams`. */
export function createUncachedSelector(streams: CacheStream[]): TokenSelector {
  return (level) => {
    const window = declareIntegerInput(LEVELS[level].window);
    const computedIndices = declareIntegerInput(`fresh ${level}`);
    const all = groupRows(window);
    function declareCachedRows(name: string, rows: Tensor): Tensor {
      streams.push({ name, level, rows });
      return input(name, 'float32', [ANY, rows.shape[1]!]);
    }
    return {
      level,
      all,
      computedIndices,
      groups: groupRows(gather(window, computedIndices)),
      mergeRows: (name, rows) => scatterRows(declareCachedRows(name, rows), computedIndices, rows),
      // Splitting first copies the cached rows, so the new rows can be written into that copy.
      mergeHeads(name, rows, heads) {
        const split = all.splitHeads(declareCachedRows(name, rows), heads);
        const flattenHeads = (x: Tensor): Tensor => reshape(x, [ANY, rows.shape[1]! / heads]);
        const indices = reshape(gather(all.getHeadIndices(heads), computedIndices), [ANY]);
        return reshape(scatterRows(flattenHeads(split), indices, flattenHeads(rows)), sizes(split));
      },
    };
  };
}

/**
 * Merges a layer's keys and values for the computed tokens with the cached keys and values, and
 * splits them into heads.
 */
export function appendKvCache(
  selection: TokenSelection,
  name: string,
  keyValues: KeyValues,
  heads: number,
): KeyValues {
  return mapKeyValues(keyValues, (rows, part) =>
    selection.mergeHeads(`${name}.${part}`, rows, heads),
  );
}

/**
 * The mask and distances from query rows, each located at a token, to all tokens. Both are
 * `[windows, rows, tokens]`.
 */
export interface RelativePositions {
  /** 0 within the row's prefix, and MASKED after it. */
  readonly mask: Tensor;
  /** The number of utterances by which a token precedes the row. */
  readonly distance: Tensor;
}

/**
 * Returns `value` at each row's token, `queryTokens`, minus `value` at every token: `[windows,
 * rows, tokens]`.
 */
export function computeRelativeOffsets(value: Tensor, tokens: Groups, queryTokens: Tensor): Tensor {
  const numbers = cast(value, 'float32');
  return subtract(expand(gather(numbers, queryTokens), 2), expand(tokens.pad(numbers), 1));
}

/**
 * `queryTokens` is the token index of each row, `[windows, rows]`. It defaults to the computed
 * tokens.
 */
export function computeRelativePositions(
  selection: TokenSelection,
  queryTokens = selection.groups.pad(selection.computedIndices),
): RelativePositions {
  const { prefixEnd, utterance } = LEVELS[selection.level];
  return {
    mask: createPrefixMask(
      gather(declareIntegerInput(prefixEnd), queryTokens),
      size(selection.all.paddingMask, 1),
    ),
    distance: computeRelativeOffsets(declareIntegerInput(utterance), selection.all, queryTokens),
  };
}

/**
 * Each head's score penalty per utterance of distance. The slopes range from local attention to the
 * entire dialog.
 */
const RECENCY_SLOPES = [2, 0.7, 0.2, 0];

/** Returns the mask minus each head's recency penalty: `[windows, heads, rows, tokens]`. */
export function computeHeadBias(
  { mask, distance }: RelativePositions,
  heads: number,
  recency = RECENCY_SLOPES,
): Tensor {
  const slopes = Array.from({ length: heads }, (_, head) => recency[head % recency.length]!);
  return concat(
    slopes.map((slope) => expand(subtract(mask, multiply(distance, slope)), 1)),
    1,
  );
}
