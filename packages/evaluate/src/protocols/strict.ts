import { normalizeValue } from '@slotflow/core';

import { equalAfter, type Protocol } from './rules.js';

export const createStrictRules: Protocol = () => ({ credit: equalAfter(normalizeValue) });
