/**
 * The domain gate predicts from a round's marker token which domains the round changes. Only the
 * slots of those domains are queried, so cost scales with the active domains rather than the schema
 * size. Other slots keep their values.
 */
import { KEEP } from '@slotflow/pack';
import {
  add,
  addBias,
  ANY,
  atLeast,
  atMost,
  divide,
  filled,
  gather,
  matMul,
  multiply,
  onesLike,
  relu,
  reshape,
  rowMax,
  segmentSum,
  size,
  softplus,
  subtract,
  sum,
  type Tensor,
  transpose,
  vector,
  weight,
  where,
} from '@slotflow/tensor';

import { createEmbeddingTable, dense } from '../layers/dense.js';
import { declareIntegerInput } from '../layers/indices.js';
import { indexDomains } from './schema.js';
import type { NetworkConfig } from './settings.js';

/**
 * A domain is queried if its probability is at least about 2%. The initial bias is below that
 * threshold.
 */
const OPEN_LOGIT = -4;
const INITIAL_LOGIT = -4.5;

export interface Gate {
  /** 1 for each pair to query, `[rounds, slots]`. Every round has at least one queried pair. */
  readonly open: Tensor;
  /** The gate's binary cross-entropy, averaged over labelled rounds. */
  readonly loss?: Tensor;
}

/**
 * Selects the pairs to query. With `hasTargets`, also selects the domains that change in the
 * batch's targets.
 */
export function gateDomains(
  { ontology, settings }: NetworkConfig,
  markers: Tensor,
  hasTargets: boolean,
): Gate {
  const { domains, slotDomains } = indexDomains(ontology);
  const hidden = relu(dense('gate.in', markers, settings.feedForward));
  const logits = addBias(
    matMul(
      hidden,
      createEmbeddingTable('gate.domain', domains.length, settings.feedForward, 0.01),
      {
        transposeB: true,
      },
    ),
    weight('gate.bias', [domains.length], filled(INITIAL_LOGIT)),
  ); // [rounds, domains]
  const predictedDomains = where(logits, '>=', atMost(rowMax(logits), OPEN_LOGIT));
  const transposeMatrix = (x: Tensor): Tensor => transpose(x, [1, 0]);
  const expandToSlots = (x: Tensor): Tensor =>
    transposeMatrix(gather(transposeMatrix(x), vector(slotDomains)));
  if (!hasTargets) return { open: expandToSlots(predictedDomains) };

  const keeps = where(declareIntegerInput('choiceColumn'), '==', KEEP);
  const pairCount = multiply(size(markers, 0) as Tensor, slotDomains.length);
  const reduceAnyPerPair = (flags: Tensor): Tensor =>
    reshape(atMost(segmentSum(flags, declareIntegerInput('choiceQuery'), pairCount), 1), [
      ANY,
      slotDomains.length,
    ]);
  const targets = reduceAnyPerPair(onesLike(keeps));
  const changedSlots = transposeMatrix(subtract(targets, reduceAnyPerPair(keeps)));
  const changed = atMost(
    transposeMatrix(segmentSum(changedSlots, vector(slotDomains), domains.length)),
    1,
  );
  const labelled = rowMax(targets);
  const domainLosses = multiply(subtract(softplus(logits), multiply(logits, changed)), labelled);
  return {
    open: expandToSlots(atMost(add(predictedDomains, changed), 1)),
    loss: divide(sum(domainLosses), atLeast(sum(labelled), 1)),
  };
}
