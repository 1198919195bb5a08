import { createEdcRules } from './edc.js';
import { createMultiwoz22Rules } from './multiwoz-2.2.js';
import { createMwzevalRules } from './mwzeval.js';
import type { Protocol } from './rules.js';
import { createSgdRules } from './sgd.js';
import { createStrictRules } from './strict.js';
import { createTradeRules } from './trade.js';
import { createTrippyRules } from './trippy.js';
import { createUnspacedRules } from './unspaced.js';

export const PROTOCOLS = {
  strict: createStrictRules,
  unspaced: createUnspacedRules,
  edc: createEdcRules,
  trade: createTradeRules,
  trippy: createTrippyRules,
  'multiwoz-2.2': createMultiwoz22Rules,
  sgd: createSgdRules,
  mwzeval: createMwzevalRules,
} satisfies Record<string, Protocol>;

export type ProtocolName = keyof typeof PROTOCOLS;

export const PROTOCOL_NAMES = Object.keys(PROTOCOLS) as [ProtocolName, ...ProtocolName[]];
