/** Traces the programs that onepass runs for prediction. */
import { createDropout, type Tensor } from '@slotflow/tensor';

import { scoreChoices } from './choices.js';
import type { NetworkConfig } from './settings.js';
import { type CacheStream, createUncachedSelector, type TokenSelector } from './token-selection.js';

export type ChoiceOutputs<T> = Record<'choices' | 'ends' | 'pairs', T>;

export interface IncrementalGraph {
  /** Also outputs each stream's rows for the uncached tokens, under the stream's name. */
  readonly program: ChoiceOutputs<Tensor>;
  readonly streams: readonly CacheStream[];
}

export function traceChoices(
  config: NetworkConfig,
  selectTokens: TokenSelector,
): ChoiceOutputs<Tensor> {
  const { choices, ends, pairs } = scoreChoices(config, {
    selectTokens,
    dropout: createDropout(0),
  });
  return { choices, ends, pairs };
}

/** Traces the pass that encodes only the tokens that are not in the KV cache. */
export function traceIncrementalGraph(config: NetworkConfig): IncrementalGraph {
  const streams: CacheStream[] = [];
  const outputs = traceChoices(config, createUncachedSelector(streams));
  const streamRows = Object.fromEntries(streams.map(({ name, rows }) => [name, rows]));
  return { program: { ...outputs, ...streamRows }, streams };
}
