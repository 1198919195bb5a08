import {
  cast,
  divide,
  logSoftmax,
  multiply,
  range,
  size,
  sum,
  type Tensor,
} from '@slotflow/tensor';

import { gatherElements } from './indices.js';

/** Returns the mean of the vector `x`, whose length is known only at run time. */
export function mean(x: Tensor): Tensor {
  return divide(sum(x), cast(size(x, 0) as Tensor, 'float32'));
}

/** Returns the mean cross-entropy over the rows of `logits`. `gold` is each row's target column. */
export function crossEntropy(logits: Tensor, gold: Tensor): Tensor {
  return multiply(mean(gatherElements(logSoftmax(logits), range(size(gold, 0)), gold)), -1);
}
