/**
 * The `@slotflow/ingest/state-files` entry point, which loads much faster than the package root.
 */
export {
  findScoredDuplicateIds,
  type Gold,
  type GoldOptions,
  readGold,
  selectGoldSplit,
  selectScoredGold,
} from './gold.js';
export { filterPredictedDomains } from './predicted-domains.js';
export { readGoldStates } from './read-gold-states.js';
export { readPredictions } from './read-predictions.js';
export { readVariants, type Variants } from './read-variants.js';
