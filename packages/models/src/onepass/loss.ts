import {
  add,
  ANY,
  atLeast,
  atMost,
  cast,
  divide,
  exclusiveCumsum,
  expand,
  gather,
  input,
  logSoftmax,
  multiply,
  range,
  reduceMax,
  reshape,
  segmentLogSumExp,
  segmentSum,
  size,
  subtract,
  sum,
  type Tensor,
  where,
} from '@slotflow/tensor';

import { declareIntegerInput, gatherElements } from '../layers/indices.js';
import { MASKED } from '../layers/transformer.js';
import type { Choices } from './choices.js';

/**
 * Returns the negative log of the total probability of all choices that yield the gold value,
 * summed over slots and averaged over rounds. No span labels are needed.
 */
export function computeChoiceLoss(
  { choices, ends, gate }: Choices,
  slotCount: number,
  spanTokens: number,
): Tensor {
  const pair = declareIntegerInput('choiceQuery');
  // A pair that the gate excluded reads another query's row, and is masked out of the sum below.
  const query = atMost(
    gather(exclusiveCumsum(gate.open), pair),
    reduceMax(range(size(choices, 0))),
  );
  const span = declareIntegerInput('spanChoice');
  const offsets = expand(range(spanTokens), 0);
  const maxSpanLength = expand(declareIntegerInput('spanRoom'), 1);
  const lastTokens = add(
    expand(declareIntegerInput('spanPosition'), 1),
    atMost(offsets, subtract(maxSpanLength, 1)),
  );
  const endLogits = gatherElements(ends, expand(gather(query, span), 1), lastTokens); // [spans, spanTokens]
  const lengths = logSoftmax(add(endLogits, multiply(where(offsets, '>=', maxSpanLength), MASKED)));
  const goldEnds = gatherElements(
    lengths,
    range(size(span, 0)),
    subtract(declareIntegerInput('spanLength'), 1),
  );

  const gold = add(
    gatherElements(choices, query, declareIntegerInput('choiceColumn')),
    segmentSum(goldEnds, span, size(query, 0)),
  );
  const targetCount = input('targetCount', 'int32', []);
  const target = declareIntegerInput('choiceTarget');
  const isQueried = atMost(
    segmentSum(gather(reshape(gate.open, [ANY]), pair), target, targetCount),
    1,
  );
  const total = sum(multiply(segmentLogSumExp(gold, target, targetCount), isQueried));
  return divide(multiply(total, -slotCount), atLeast(cast(targetCount, 'float32'), 1));
}
