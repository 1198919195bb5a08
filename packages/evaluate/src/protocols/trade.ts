import { MINOR_DOMAINS } from '../multiwoz.js';
import { joinAlternatives, type Protocol } from './rules.js';
import { fixTradeLabel } from './trade-labels.js';

/**
 * A predicted `none` is unset, but a gold label corrected to `none` is still scored, so no
 * prediction can match it.
 */
export const createTradeRules: Protocol = () => ({
  counts: ({ domain, values }, side) =>
    !MINOR_DOMAINS.has(domain) && (side === 'gold' || joinAlternatives(values) !== 'none'),
  credit: (gold, predicted) =>
    Number(
      fixTradeLabel(gold, joinAlternatives(gold.values)) === joinAlternatives(predicted.values),
    ),
});
